package kernel_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

const megabyte = 1 << 20

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the first only moves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestThousandCells(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		var before int64
		for i := range 200 {
			if i == 10 {
				before = liveHeap()
			}
			want(t, s, fmt.Sprint("[voxel ", i, "] ", 2*i),
				fmt.Sprintf(`type Voxel struct{ F%d int }
					func (v Voxel) String() string { return fmt.Sprint("voxel ", v.F%[1]d) }
					func (v *Voxel) Scale(k int) { v.F%[1]d *= k }
					func (v Voxel) Get() int { return v.F%[1]d }`, i),
				fmt.Sprintf(`v := Voxel{%d}; text := fmt.Sprint([]Voxel{v})`, i),
				fmt.Sprintf(`func double%d() { v.Scale(2) }`, i%10),
				fmt.Sprintf(`double%d()`, i%10),
				`fmt.Sprint(text, " ", v.Get())`)
		}
		// Run-time types are never freed, but the code compiled for them must be.
		grown := liveHeap() - before
		if t.Logf("the heap grew by %.1f MB", float64(grown)/megabyte); grown > 16*megabyte {
			t.Error("that is more than 80 kB for each redefinition")
		}
	})
}

func TestRerunsLeaveHostMemoryFlat(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		before := liveHeap()
		for i := range 100 { // the type changes too, and code that lives on is compiled with the cell
			run(t, s, fmt.Sprintf(`big := make([]%s, 16<<20); func f%d() {}; size := func() int { return len(big) }; big`, []string{"float32", "float32", "int32"}[i%3], i))
		}
		grown := liveHeap() - before
		if t.Logf("the heap grew by %.1f MB", float64(grown)/megabyte); grown > 96*megabyte {
			t.Error("more than one array is alive")
		}
		if run(t, s, `big, size := 0, 0`); liveHeap()-before > 32*megabyte {
			t.Error("the array outlived its variable")
		}
	})
}

// The source of a numeric closure is kept for gpu.Map, and must not keep the closure in turn.
func TestRecursiveClosuresLetGoOfTheirArrays(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		before := liveHeap()
		want(t, s, "40", `func depth(n int) int {
				seen := make([]int32, 2<<20)
				var walk func(int) int
				walk = func(i int) int {
					if seen[i]++; i == 0 {
						return 0
					}
					return 1 + walk(i-1)
				}
				return walk(n)
			}
			sum := 0
			for range 20 {
				sum += depth(2)
			}
			sum`)
		if grown := liveHeap() - before; grown > 16*megabyte {
			t.Errorf("the heap grew by %d MB", grown/megabyte)
		}
	})
}

func TestAFunctionKeepsWhatItsSourceNames(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `type gain struct{ by float32 }
			func (g *gain) apply(x float32) float32 { return g.by * x }
			func scale(by float32) func(float32) float32 { return func(x float32) float32 { return by * x } }
			old := float32(7)
			fs := []func(float32) float32{scale(3), (&gain{5}).apply, func(x float32) float32 { return old * x }}`)
		run(t, s, `old := "another variable"`)
		liveHeap()
		for i, product := range []string{"6", "10", "14"} {
			want(t, s, product, fmt.Sprintf(`gpu.Map(fs[%d], gpu.CPU().Full(gpu.Float32, 2, 1)).Item()`, i))
		}
	})
}

func TestRerunsLeaveDeviceMemoryFlat(t *testing.T) {
	device := devicetest.CUDA(t)
	defer gpu.SetDefault(gpu.Default())
	gpu.SetDefault(device)
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		before := device.Memory()
		for range 8 {
			want(t, s, "cuda 67108864", `a := gpu.Zeros(gpu.Float32, 256, 256, 256); fmt.Sprint(a.Device().Kind(), " ", a.Bytes())`)
		}
		// Memory collects first, so InUse shows what is still reachable, and Reserved what was ever needed at once.
		after := device.Memory()
		t.Logf("in use %d MB, reserved %d MB", after.InUse/megabyte, after.Reserved/megabyte)
		if after.InUse-before.InUse > 64*megabyte || after.Reserved > 4*64*megabyte {
			t.Error("the reruns left arrays behind")
		}
	})
}

// The table of methods is the process's, so it is filled in a process of its own.
func TestFullMethodTableIsRefused(t *testing.T) {
	if os.Getenv("FILL_METHOD_TABLE") == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "FILL_METHOD_TABLE=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	s := newSession(t, kernel.Options{})
	for i := range 1000 {
		code := fmt.Sprintf(`type Big struct{ big.Int; F%d int }; b := &Big{}; b.SetInt64(7); fmt.Sprint(b)`, i)
		if _, err := s.Execute(t.Context(), kernel.Cell{Code: code}); err != nil {
			fail(t, s, code, "restart the kernel")
			want(t, s, "7", `fmt.Sprint(b)`)
			return
		}
	}
	t.Fatal("the table never filled")
}
