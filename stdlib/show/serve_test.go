package show

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestViewersHoldTheirDataUntilMemoryIsShort(t *testing.T) {
	array := func() *gpu.Array { return gpu.CPU().Zeros(gpu.Uint8, 100) }
	old, latest := newStack(array(), array(), nil, false), newStack(array(), array(), nil, false)
	servers.held = []*stack{old, latest}
	defer func() { servers.held = nil }()
	check := func(want string) {
		t.Helper()
		var held []bool
		for _, d := range []*datum{old.data, old.labels, latest.data, latest.labels} {
			held = append(held, d.strong.Load() != nil)
		}
		if fmt.Sprint(held) != want {
			t.Errorf("got %v, want %s", held, want)
		}
	}
	loosen(300, true)
	check("[false true true true]")
	loosen(50, true)
	check("[false false true true]")
	if memory.Ask(1<<59) == nil {
		t.Fatal("there is room for anything")
	}
	check("[false false false false]")
}

// The kernel's part of one step of a threshold: the function, and the three planes that its viewer is sent.
func BenchmarkRedraw(b *testing.B) {
	ct, err := volume.Read(testenv.Data(b, "volumes/thorax_ct_256.nii.gz"))
	if err != nil {
		b.Fatal(err)
	}
	bound, err := newBinding(func(threshold int) *Figure { return Overlay(ct, ct.Data.Greater(threshold)) }, []Control{Slider("threshold", -1000, 1000, 0)})
	if err != nil {
		b.Fatal(err)
	}
	tiles := make([]tile, 3)
	for i := range tiles {
		for k, n := range ct.Data.Shape() {
			if tiles[i][k].To, tiles[i][k].Step = n, 1; k == i {
				tiles[i][k].From = n - 1
			}
		}
	}
	for i := 0; b.Loop(); i++ {
		r, err := bound.call(b.Context(), []reflect.Value{reflect.ValueOf(300 - i%20*60)}, marking{})
		if err != nil {
			b.Fatal(err)
		}
		r.figure.view.addTiles(r.figure.view.settings(), nil, tiles)
	}
}
