package kernel_test

import (
	"fmt"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/kernel"
)

// BenchmarkLoop times one step of a loop over voxels: compiled, in a cell, and on each interpreter without the bytecode.
func BenchmarkLoop(b *testing.B) {
	voxels := make([]float32, 1024)
	b.Run("compiled", func(b *testing.B) {
		for i := range b.N {
			voxels[i&1023] = voxels[i&1023]/2 + 1
		}
	})
	for _, engine := range []kernel.Engine{kernel.Ixgo, kernel.Yaegi, kernel.Interpreted, kernel.IxgoAlone, kernel.YaegiAlone} {
		b.Run(string(engine), func(b *testing.B) {
			steps(b, engine, `voxels := make([]float32, 1024)`, `voxels[i&1023] = voxels[i&1023]/2 + 1`)
		})
	}
}

func steps(b *testing.B, engine kernel.Engine, before, step string) {
	s := newSession(b, kernel.Options{Engine: engine})
	run(b, s, before)
	b.ResetTimer()
	run(b, s, fmt.Sprintf(`for i := range %d { %s }`, b.N, step))
}

// BenchmarkCall times the kinds of call that a cell makes. A method of an array is also timed from compiled code.
func BenchmarkCall(b *testing.B) {
	a := gpu.CPU().Zeros(gpu.Float32, 4, 4)
	b.Run("compiled Shape", func(b *testing.B) {
		for i := range b.N {
			_ = a.Shape()[i&1]
		}
	})
	b.Run("compiled Add", func(b *testing.B) {
		for i := range b.N {
			a.Add(float64(i))
		}
	})
	for _, c := range [][3]string{
		{"Shape", `a := gpu.CPU().Zeros(gpu.Float32, 4, 4)`, `_ = a.Shape()[i&1]`},
		{"Add", `a := gpu.CPU().Zeros(gpu.Float32, 4, 4)`, `a.Add(float64(i))`},
		{"library", `s := 0`, `s += bits.OnesCount(uint(i))`},
		{"builder", `var b strings.Builder`, `if b.WriteString(strconv.Itoa(i)); i&1023 == 0 { b.Reset() }; b.WriteByte(0)`},
		{"small", `func blend(a, b float64) float64 { return a*0.5 + b }; s := 0.0`, `s = blend(s, 1)`},
		{"recursive", `func down(n int) int { if n == 0 { return 0 }; return 1 + down(n-1) }`, `if i&63 == 0 { down(63) }`},
		{"interface", `type T struct{ n int }; func (t T) N() int { return t.n }; var v interface{ N() int } = T{}`, `v.N()`},
		{"callback", `s := 0`, `if i&15 == 0 { sort.Search(1<<16-1, func(k int) bool { s++; return k > i }) }`},
		{"deferred", `var mu sync.Mutex; func locked() { mu.Lock(); defer mu.Unlock() }`, `locked()`},
	} {
		b.Run(c[0], func(b *testing.B) { steps(b, kernel.Ixgo, c[1], c[2]) })
	}
}

// BenchmarkCell times a whole cell, with its compilation: a trivial one, and one on a small array in calls and in notation.
func BenchmarkCell(b *testing.B) {
	for _, c := range [][2]string{{"trivial", `1 + 1`}, {"calls", `a.Slice(1, 1, 4).Mul(2).Add(1).Sum()`}, {"notation", `(a[:, 1:]*2 + 1).Sum()`}} {
		b.Run(c[0], func(b *testing.B) {
			s := newSession(b, kernel.Options{})
			run(b, s, `a := gpu.CPU().Zeros(gpu.Float32, 4, 4)`)
			for b.Loop() {
				run(b, s, c[1])
			}
		})
	}
}
