package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

const (
	functionSide = 512

	weighting = `func f(hu, w float32) float32 { return w * float32(math.Exp(float64(-hu*hu/800))) }`
	laplacian = `func f(p gpu.Point) float32 {
	return p.At(0, 0, 1) + p.At(0, 0, -1) + p.At(0, 1, 0) + p.At(0, -1, 0) + p.At(1, 0, 0) + p.At(-1, 0, 0) - 6*p.At(0, 0, 0)
}`
)

// inCell runs code in a new session, and returns its last value and how long it ran.
func inCell(ctx context.Context, code string) (any, time.Duration, error) {
	s, err := kernel.New(kernel.Options{})
	if err != nil {
		return nil, 0, err
	}
	result, err := s.Execute(ctx, kernel.Cell{Code: code})
	if err != nil {
		return nil, 0, err
	}
	return result.Values[0], result.Elapsed, nil
}

// timeFunction reports the first call, which on CUDA compiles, and then the usual one.
func timeFunction(d *gpu.Device, report reporter, run func() *gpu.Array, want *gpu.Array) error {
	defer want.Free()
	d.Wait()
	start := time.Now()
	run().Free()
	d.Wait()
	first := time.Since(start)
	err := report.time(d, "", 15, op(run), func(got *gpu.Array) error {
		difference := got.Sub(want)
		defer difference.Free()
		return within("the relative error", difference.Norm().Item()/want.Norm().Item(), 1e-6)
	})
	if err == nil {
		report("first call", first.Seconds()*1e3)
	}
	return err
}

// mapWorkload runs a cell's function on two float32 arrays of 512³. On the CPU it also times the same as a plain
// loop, on a small part, and scales that up.
func mapWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	f, _, err := inCell(ctx, weighting+"\nf")
	if err != nil {
		return err
	}
	hu, w := d.Uniform(gpu.Float32, 1, functionSide, functionSide, functionSide), d.Uniform(gpu.Float32, 2, functionSide, functionSide, functionSide)
	defer w.Free()
	hu = consume(hu, func(a *gpu.Array) *gpu.Array { return a.Mul(100) })
	defer hu.Free()
	want := consume(hu.Mul(hu), func(a *gpu.Array) *gpu.Array { return a.Div(-800) }, (*gpu.Array).Exp, func(a *gpu.Array) *gpu.Array { return a.Mul(w) })
	if err := timeFunction(d, report, func() *gpu.Array { return gpu.Map(f, hu, w) }, want); err != nil || d != gpu.CPU() {
		return err
	}
	const part = 1 << 18
	_, elapsed, err := inCell(ctx, fmt.Sprintf(`hu, w, out := make([]float32, %[1]d), make([]float32, %[1]d), make([]float32, %[1]d)
for i := range out { out[i] = w[i] * float32(math.Exp(float64(-hu[i]*hu[i]/800))) }
len(out)`, part))
	report("as a loop in a cell", elapsed.Seconds()*1e3*float64(hu.Len())/part)
	return err
}

// stencilWorkload runs a cell's 7-point Laplacian on a float32 array of 512³.
func stencilWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	f, _, err := inCell(ctx, laplacian+"\nf")
	if err != nil {
		return err
	}
	phi := d.Uniform(gpu.Float32, 1, functionSide, functionSide, functionSide)
	defer phi.Free()
	want := d.Zeros(gpu.Float32)
	for axis := range 3 {
		weights := make([][]float64, 3)
		weights[axis] = []float64{1, -2, 1}
		second := ndimage.Separable(phi, ndimage.Reflect, weights...)
		want = consume(want, func(a *gpu.Array) *gpu.Array { return a.Add(second) })
		second.Free()
	}
	return timeFunction(d, report, func() *gpu.Array { return gpu.Stencil(f, phi) }, want)
}

// consume applies steps in turn, and frees the input of each.
func consume(a *gpu.Array, steps ...func(*gpu.Array) *gpu.Array) *gpu.Array {
	for _, step := range steps {
		next := step(a)
		a.Free()
		a = next
	}
	return a
}
