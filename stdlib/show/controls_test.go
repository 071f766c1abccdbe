package show

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/stdlib/segment"
)

// What controls do in a notebook is tested in a browser, in package tests.

func TestControlsRefuseWhatDoesNotFit(t *testing.T) {
	number := Slider("n", 0, 300, 1)
	for want, err := range map[string]error{
		"want a function":      Controls(7),
		"for each parameter":   Controls(func(int, int) int { return 0 }, number),
		"something to show":    Controls(func(int) error { return nil }, number),
		"300, which is no":     Controls(func(uint8) int { return 0 }, number),
		"0.5, which is no int": Controls(func(int) int { return 0 }, Slider("n", 0.5, 3, 1)),
		"not a string":         Controls(func(string) int { return 0 }, number),
		"65, which is no":      Controls(func(string) int { return 0 }, Choice("c", "a", 65)),
		"no choices":           Controls(func(string) int { return 0 }, Choice("c", []string{})),
		"sets a bool":          Controls(func(int) int { return 0 }, TickBox("b", true)),
		"control 1 is nil":     Controls(func(int) int { return 0 }, nil),
		"need a figure":        Controls(func([]Mark) int { return 0 }, NewMarks("unshown")),
		"its own error":        Controls(func() (int, error) { return 0, errors.New("its own error") }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASliderKeepsWithinItsRange(t *testing.T) {
	k, err := Slider("x", -1, 1, 0).bind(reflect.TypeFor[float64]())
	if err != nil || k.state["step"] != 0.01 {
		t.Fatal(k, err)
	}
	for sent, want := range map[float64]float64{0.30000000000000004: 0.3, 1e300: 1, -7: -1} {
		if got, _, ok := k.set(sent); !ok || got.Float() != want {
			t.Errorf("%v became %v", sent, got)
		}
	}
	if _, _, ok := k.set("1"); ok {
		t.Error("it took text")
	}
}

func TestMarksComeFromTheirCell(t *testing.T) {
	data := gpu.Zeros(gpu.Uint8, 4, 6, 8)
	annotate := func(text string) (*Marks, error) {
		comm.ForgetMarks()
		t.Cleanup(comm.ForgetMarks)
		comm.StoreMarks("m", text)
		return Annotate("m", data)
	}
	m, err := annotate("4x6x8 1:3,5,7 0:1,0,0/1,0,2  2:0,1,1..0,3,3 3:3,5,7")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(m.List()); got != "[{Point 1 [[3 5 7]]} {Stroke 0 [[1 0 0] [1 0 2]]} {Box 2 [[0 1 1] [0 3 3]]} {Point 3 [[3 5 7]]}]" {
		t.Errorf("got %s", got)
	}
	want := segment.Seeds{}.Stroke(0, [3]int{1, 0, 0}, [3]int{1, 0, 2}).Box(2, [3]int{0, 1, 1}, [3]int{0, 3, 3}, data.Shape()).Click(3, 3, 5, 7)
	if got := m.Seeds(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := Annotate("m", data); err == nil || !strings.Contains(err.Error(), "own name") {
		t.Errorf("a second viewer of the name gave %v", err)
	}
	for text, want := range map[string]string{
		"4x6x9 1:0,0,0": "made on the shape [4 6 9]", "1:0,0,0": "start with a shape", "4x6x8 1:4,0,0": "no mark within", "4x6x8 -1:0,0,0": "no mark",
		"4x6x8 1:0,0": "no mark", "4x6x8 1:0,0,0..1,1,1..2,2,2": "no mark", "9999x9999x9999 1:0,0,0..9998,9998,9998": "more than",
	} {
		if _, err := annotate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
