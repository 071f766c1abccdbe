// Package hilbert is the analytic signal of many real frames in one pass, for the lengths that allow it. It is the fast
// path of fft.Analytic, and a tracker of echoes reads it frame by frame.
package hilbert

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Analytic returns the analytic signal along the last axis of int16, float32 or float64, or nil for a length that it
// has no plan for. Without the mean, a constant frame gives exact zeros.
func Analytic(rf *gpu.Array, withMean bool) *gpu.Array {
	n, t := rf.Shape()[len(rf.Shape())-1], gpu.Complex64
	if rf.DType() == gpu.Float64 {
		t = gpu.Complex128
	}
	switch {
	case rf.Len() == 0:
		return nil
	case rf.Device() != gpu.CPU():
		return onCUDA(rf, n, t, withMean)
	case t == gpu.Complex64:
		return onCPU[float32](rf, n, t, withMean)
	}
	return onCPU[float64](rf, n, t, withMean)
}

// gain is element k of the spectrum of the Hilbert transform's odd taps, for frames of 2*half samples,
// with the inverse transform's scale.
func gain(k, half int) complex128 {
	if k == 0 {
		return 0
	}
	return cmplx.Rect(1/float64(half), math.Pi*(float64(k)/float64(half)-0.5))
}

func onCUDA(rf *gpu.Array, n int, t gpu.DType, withMean bool) *gpu.Array {
	const warp, framesInBlock = 32, 4
	if n < 256 || n > 2048 || n&(n-1) != 0 {
		return nil
	}
	var s raw.Scope
	defer s.Free()
	d, half, frames := rf.Device(), n/2, rf.Len()/n
	tables := raw.Buffer(s.Keep(tablesFor(n, t).To(d)))
	out, grid := raw.Empty(d, t, rf.Shape()...), cuda.Grid{X: (frames + framesInBlock - 1) / framesInBlock, Y: 1}
	launch.HilbertAnalytic(raw.Stream(d), grid, cuda.Type(t-gpu.Complex64+gpu.Float32), half/warp, raw.Buffer(out), raw.Buffer(rf),
		numeric.Bit(rf.DType() == gpu.Int16), numeric.Bit(withMean), tables, tables.At(half*t.Size()), frames)
	return out
}

var hostTables sync.Map // by length and type, of which there are few

// tablesFor returns the turns and the gains of hilbertAnalytic, on the CPU.
func tablesFor(n int, t gpu.DType) *gpu.Array {
	half, key := n/2, [2]int{n, int(t)}
	known, ok := hostTables.Load(key)
	if !ok {
		known = raw.Wrap(numeric.Tabulate(n, func(i int) complex128 {
			if i >= half {
				return gain(int(bits.Reverse32(uint32(i-half))>>(33-bits.Len(uint(half)))), half)
			}
			h := 1 << max(0, bits.Len(uint(i))-1)
			return cmplx.Rect(1, -math.Pi*float64(i-h)/float64(h))
		})).As(t).Compute()
		hostTables.Store(key, known)
	}
	return known.(*gpu.Array)
}
