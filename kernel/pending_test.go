package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestACellComputesItsVariablesTogether(t *testing.T) {
	s, err := kernel.New(kernel.Options{})
	if err != nil {
		t.Fatal(err)
	}
	passes := core.Record(func() {
		_, err = s.Execute(t.Context(), kernel.Cell{Code: `a := gpu.CPU().FromSlice(make([]float32, 1000))
			type box struct{ parts []*gpu.Array }
			b := &box{[]*gpu.Array{a.Min(), a.Max()}}
			mean := a.Mean()`})
	})
	if err != nil || len(passes) != 1 || len(passes[0].Work) < 3 {
		t.Errorf("%v, in the passes %+v", err, passes)
	}
}

func TestALateFailureNamesItsLineAndLosesNoVariable(t *testing.T) {
	d := devicetest.CUDA(t)
	if !devicetest.Slow(d) {
		t.Skip("it would fill a real GPU")
	}
	defer gpu.SetDefault(gpu.Default())
	gpu.SetDefault(d)
	s, err := kernel.New(kernel.Options{})
	if err != nil {
		t.Fatal(err)
	}
	taken := (*core.Device)(d).Empty(0, []int{d.Memory().Total - d.Memory().InUse - 8<<20})
	_, err = s.Execute(t.Context(), kernel.Cell{Number: 4, Code: "small := gpu.Arange(gpu.Int32, 2000)\nlarge := small.Reshape(-1, 1).Add(small)\nn := 7"})
	if err == nil || !strings.Contains(err.Error(), "out of device memory") || !strings.Contains(err.Error(), "[2000 2000] that cell 4, line 2 asked for") {
		t.Fatalf("the cell gave %v", err)
	}
	show := func(code string) string {
		result, err := s.Execute(t.Context(), kernel.Cell{Code: code})
		return fmt.Sprint(result.Text, err)
	}
	if got := show("small.Add(n).Max()"); got != "2006<nil>" {
		t.Errorf("the other variables give %s", got)
	}
	taken.Free()
	if got := show("large.Index(0, 5).At(6)"); got != "11<nil>" {
		t.Errorf("the variable that failed gives %s", got)
	}
}
