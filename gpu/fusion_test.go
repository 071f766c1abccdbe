package gpu_test

import (
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// traffic returns the bytes that some work reads and writes, in arrays of the given size, and its passes over such arrays.
func traffic(size int, f func()) (read, written float64, passes int) {
	for _, p := range gpu.Explain(f).Passes {
		read, written = read+float64(p.Read)/float64(size), written+float64(p.Written)/float64(size)
		if p.Read+p.Written >= size/2 {
			passes++
		}
	}
	return read, written, passes
}

func shifted(a *gpu.Array, axis, by int) *gpu.Array {
	n := a.Shape()[axis]
	if by > 0 {
		return gpu.Concat(axis, a.Slice(axis, 1, n), a.Slice(axis, n-1, n))
	}
	return gpu.Concat(axis, a.Slice(axis, 0, 1), a.Slice(axis, 0, n-1))
}

func diffused(u *gpu.Array) *gpu.Array {
	sum := u.Mul(0)
	for axis := range u.Shape() {
		d := shifted(u, axis, 1).Sub(u)
		flux := d.Mul(d.Mul(d).Neg().Exp())
		sum = sum.Add(flux.Sub(shifted(flux, axis, -1)))
	}
	return u.Add(sum.Mul(0.1))
}

func TestChainsTakeTheFewestPasses(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v, w := d.Normal(gpu.Float32, 1, 64, 32, 32).Compute(), d.Normal(gpu.Float32, 2, 64, 32, 32).Compute()
		for name, c := range map[string]struct {
			work          func()
			read, written float64
			passes        int
		}{
			"window":       {func() { v.Sub(40).Div(400).Add(0.5).Clamp(0, 1).Mul(255).As(gpu.Uint8) }, 1, 0.25, 1},
			"masked mean":  {func() { gpu.Where(w.Greater(0), v.Abs(), 0).Sum().Div(w.Greater(0).Sum()) }, 2, 0, 1},
			"z-score":      {func() { v.Sub(v.Mean()).Div(v.Std()) }, 2, 1, 2},
			"range":        {func() { gpu.Compute(v.Min(), v.Max(), v.Mean(), v.Std()) }, 1, 0, 1},
			"diffusion":    {func() { diffused(v) }, 1, 1, 1},
			"two steps":    {func() { diffused(diffused(v)) }, 2, 2, 2},
			"two results":  {func() { length := v.Mul(v).Add(w.Mul(w)).Sqrt(); gpu.Compute(v.Div(length), w.Div(length)) }, 2, 2, 1},
			"views":        {func() { v.Flip(0).Transpose(0, 2, 1).Add(w).SliceStep(0, 0, 64, 2) }, 1, 0.5, 1},
			"short sum":    {func() { v.Reshape(-1, 4).Mul(w.Reshape(-1, 4)).Sum(1).Sqrt() }, 2, 0.25, 1},
			"function":     {func() { gpu.Map(math.Hypot, v.Add(1), w).Mul(2).Max() }, 2, 0, 1},
			"running sums": {func() { v.Mul(w).CumSum(2) }, 2, 1, 1},
			"reshape":      {func() { v.Transpose().Reshape(-1) }, 1, 1, 1},
		} {
			read, written, passes := traffic(v.Bytes(), c.work)
			// Parts of sums and single numbers come on top.
			if math.Abs(read-c.read) > 0.02 || math.Abs(written-c.written) > 0.02 || passes != c.passes {
				t.Errorf("%s: %d passes read %.2f arrays and wrote %.2f, want %d, %v and %v", name, passes, read, written, c.passes, c.read, c.written)
			}
		}
	})
}

func TestWhatIsReadAgainIsKept(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v := d.Normal(gpu.Float32, 1, 4096).Compute()
		exponentials := 0
		e := gpu.Explain(func() {
			slow := v.Exp().Sin()
			for i := range 10 {
				slow.Mul(i).Sum().Item()
			}
		})
		for _, p := range e.Passes {
			exponentials += strings.Count(strings.Join(p.Operations, " "), "Exp")
		}
		if exponentials != 2 {
			t.Errorf("the exponential ran %d times, want once within a sum and once to be kept:\n%v", exponentials, e)
		}
	})
}

func TestScalarsAndLengthsCompileNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		before := 0
		for i, n := range []int{40, 41, 64, 97} {
			v := d.Uniform(gpu.Float32, i, 20+i, n).Compute()
			gpu.Compute(diffused(v.Mul(i)), v.Slice(1, i+1, n).Add(0.5*float64(i)).Sum(1), v.Transpose().Sqrt(), v.CumSum(1))
			if now := core.Compilations(); i > 0 && now != before {
				t.Errorf("shape %v compiled %d programs", v.Shape(), now-before)
			}
			before = core.Compilations()
		}
	})
}

func TestALongLoopHasFlatMemoryAndOneProgram(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		x, compiled, held := d.Zeros(gpu.Float64, 64).Compute(), core.Compilations(), 0
		heap := func() int { return gpu.CPU().Memory().InUse }
		for step := range 100_000 {
			x = x.Mul(0.5).Add(float64(step % 7))
			if step == 1000 {
				held = heap()
				compiled = core.Compilations()
			}
		}
		if now := core.Compilations(); now != compiled {
			t.Errorf("the loop went on to compile %d programs", now-compiled)
		}
		want := 0.0
		for step := range 100_000 {
			want = want*0.5 + float64(step%7)
		}
		if grown := heap() - held; grown > 1<<20 || x.At(5) != want {
			t.Errorf("the heap grew by %d bytes, and the result is %v, want %v", grown, x.At(5), want)
		}
	})
}

func TestALoopCompilesItsBodyOnce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		u := d.Normal(gpu.Float64, 1, 9, 11).Compute()
		before := core.Compilations()
		for range 200 {
			u = diffused(u)
		}
		if u.Compute(); core.Compilations() != before+1 {
			t.Errorf("%d programs were compiled", core.Compilations()-before)
		}
	})
}

func TestALoopOfSeveralArraysRepeatsFewPasses(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		f := d.Normal(gpu.Float32, 1, 9, 11).Compute()
		// Chambolle's projection carries an image and two fluxes.
		passesOf := func(endOfStep func(...*gpu.Array)) int {
			_, _, passes := traffic(f.Bytes(), func() {
				u, p, q := f, f, f
				for range 60 {
					a, b := u.Roll(0, -1).Sub(u), u.Roll(1, -1).Sub(u)
					length := a.Mul(a).Add(b.Mul(b)).Sqrt().Add(1)
					p, q = p.Sub(a.Mul(0.25)).Div(length), q.Sub(b.Mul(0.25)).Div(length)
					u = f.Sub(p.Sub(p.Roll(0, 1))).Sub(q.Sub(q.Roll(1, 1)))
					endOfStep(u, p, q)
				}
			})
			return passes
		}
		if left, led := passesOf(func(...*gpu.Array) {}), passesOf(gpu.Compute); 2*left > 3*led {
			t.Errorf("the loop took %d passes, and %d when told what to keep", left, led)
		}
	})
}

func TestWhatOtherWorkAwaitsIsComputedOnce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v, w := d.Normal(gpu.Float32, 1, 64, 64).Compute(), d.Normal(gpu.Float32, 2, 64, 64).Compute()
		read, _, _ := traffic(v.Bytes(), func() {
			length := v.Mul(v).Add(w.Mul(w)).Sqrt()
			later := length.Mul(2)
			length.Add(1).Compute()
			later.Compute()
		})
		if math.Abs(read-4) > 0.02 {
			t.Errorf("%.2f arrays were read, want each input once and the length twice", read)
		}
	})
}

func TestALayerOfAStackIsReadAlone(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v := d.Normal(gpu.Float32, 1, 4096).Compute()
		var layer *gpu.Array
		_, written, _ := traffic(v.Bytes(), func() { layer = gpu.Stack(0, v.Exp(), v.Mul(2), v.Sin(), v).Get(1, gpu.Span{Step: -1}) })
		if written != 1 || layer.NotEqual(v.Flip(0).Mul(2)).Any() {
			t.Errorf("%v arrays were written, and the layer is %v", written, layer)
		}
	})
}

// inUse returns the memory that reachable arrays hold, without computing anything.
func inUse(d *gpu.Device) int {
	if s := (*core.Device)(d).Stream(); s != nil {
		used, _, _ := s.Memory()
		return used
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestPendingWorkHoldsFewOldArrays(t *testing.T) {
	const size = 24 << 20
	d := gpu.CPU()
	data := make([]uint8, size)
	d.Wait()
	start, sum := inUse(d), d.Zeros(gpu.Uint8, size)
	var parts []*gpu.Array
	for i := range 20 {
		data[7] = uint8(i)
		fresh := d.FromSlice(data)
		part := fresh.Slice(0, 0, 8)
		sum, parts = sum.Add(fresh).As(gpu.Uint8), append(parts, part, part.Add(1), fresh.Max())
		if held := inUse(d) - start; held > 6*size {
			t.Fatalf("after %d arrays of %d bytes, %d bytes are held", i+1, size, held)
		}
	}
	if sum.At(7) != 190 || parts[3].At(7) != 1 || parts[4].At(7) != 2 || parts[8].Item() != 2 {
		t.Errorf("the results are %v, %v, %v and %v", sum.At(7), parts[3], parts[4], parts[8])
	}
}

func TestAChainNeedsOnlyItsInputsAndItsOutput(t *testing.T) {
	d := devicetest.CUDA(t)
	var inputs []*gpu.Array
	for i := range 11 {
		inputs = append(inputs, d.FromSlice(make([]float32, 1<<16)).Add(i).Compute())
	}
	before := inUse(d)
	var sum *gpu.Array
	_, written, _ := traffic(inputs[0].Bytes(), func() {
		sum = inputs[0]
		for _, a := range inputs[1:] {
			sum = sum.Add(a)
		}
	})
	if grown := inUse(d) - before; written != 1 || grown != sum.Bytes() || sum.At(9) != 55 {
		t.Errorf("%v arrays were written, memory grew by %d bytes, and the sum is %v", written, grown, sum.At(9))
	}
	runtime.KeepAlive(inputs)
}

func TestWaitDoesAllThatWasAskedFor(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v := d.Normal(gpu.Float32, 1, 100).Compute()
		d.Wait()
		passes := core.Record(func() {
			for range 100 {
				v.Add(1).Sqrt()
				v.Sum()
				v.Neg().Free()
			}
			runtime.GC()
			d.Wait()
		})
		if len(passes) != 300 {
			t.Errorf("%d of 300 results that nothing read were computed", len(passes))
		}
	})
}

func TestFreeLeavesPendingUsersRight(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		const n = 1 << 18 // large enough to be used again when it is freed
		a := d.Full(gpu.Float32, 3, n).Compute()
		twice := a.Mul(2)
		more := twice.Flip(0).Add(a)
		a.Free()
		twice.Free()
		d.Full(gpu.Float32, -1, n).Compute()
		if got := more.Min().Item(); got != 9 {
			t.Errorf("the least is %v, want 9", got)
		}
	})
}

func TestGoroutinesSharePendingArrays(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for range 20 {
			ramp := d.Arange(gpu.Float64, 1000).Compute()
			shared := ramp.Mul(2).Add(1)
			ramp.Free()
			var group sync.WaitGroup
			for g := range 6 {
				group.Go(func() {
					own := shared.Add(g)
					defer own.Free()
					if sum, last := own.Sum().Item(), shared.At(-1); sum != float64(1000*(1000+g)) || last != 1999 {
						t.Errorf("goroutine %d got %v and %v", g, sum, last)
					}
				})
			}
			group.Wait()
		}
	})
}

func TestVarianceKeepsItsDigitsFarFromZero(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		const n = 30_000
		steps := d.Arange(gpu.Int32, n).Mod(2)
		devicetest.Close(t, "float32", steps.As(gpu.Float32).Add(8e6).Variance(), nil, []float64{0.25}, 0)
		lone := d.Arange(gpu.Int32, n).Equal(0).Add(60_000).As(gpu.Uint16)
		devicetest.Close(t, "uint16", lone.Variance().Mul(n), nil, []float64{1 - 1.0/n}, 1e-15)
	})
}
