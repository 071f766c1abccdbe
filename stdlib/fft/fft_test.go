package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// The error of a whole array, relative to its norm: a few roundings for each of log n stages, gonum's own included.
var tolerance = map[gpu.DType]float64{gpu.Float32: 1e-6, gpu.Complex64: 1e-6, gpu.Float64: 1e-12, gpu.Complex128: 1e-12}

func near(t *testing.T, name string, got, want *gpu.Array, dtype gpu.DType) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) || got.DType() != dtype {
		t.Errorf("%s: %v %v, want %v %v", name, got.DType(), got.Shape(), dtype, want.Shape())
	} else if e := got.To(gpu.CPU()).Sub(want).Norm().Item() / want.Norm().Item(); !(e <= tolerance[dtype]) {
		t.Errorf("%s in %v: relative error %g", name, dtype, e)
	}
}

func noise(seed int, shape ...int) *gpu.Array {
	return gpu.Complex(gpu.CPU().Normal(gpu.Float64, seed, shape...), gpu.CPU().Normal(gpu.Float64, -seed, shape...))
}

// byGonum transforms a CPU array one line at a time.
func byGonum(a *gpu.Array, axes ...int) *gpu.Array {
	values, shape := a.Complex128s(), a.Shape()
	for _, axis := range axes {
		n, step := shape[axis], 1
		for _, length := range shape[axis+1:] {
			step *= length
		}
		plan, line := fourier.NewCmplxFFT(n), make([]complex128, n)
		for l := range len(values) / n {
			first := l/step*step*n + l%step
			for i := range line {
				line[i] = values[first+i*step]
			}
			for i, v := range plan.Coefficients(nil, line) {
				values[first+i*step] = v
			}
		}
	}
	return gpu.CPU().FromSlice(values, shape...)
}

func checkTransforms(t *testing.T, d *gpu.Device, shape []int, axes ...int) {
	t.Helper()
	z := noise(shape[0], shape...)
	x, last := z.Real(), axes[len(axes)-1]
	spectrum, half := byGonum(z, axes...), byGonum(x, axes...).Slice(last, 0, shape[last]/2+1)
	name := fmt.Sprint(shape, " along ", axes)
	for c, r := range map[gpu.DType]gpu.DType{gpu.Complex64: gpu.Float32, gpu.Complex128: gpu.Float64} {
		near(t, "Forward"+name, fft.Forward(z.As(c).To(d), axes...), spectrum, c)
		near(t, "Inverse"+name, fft.Inverse(spectrum.As(c).To(d), axes...), z, c)
		near(t, "ForwardReal"+name, fft.ForwardReal(x.As(r).To(d), axes...), half, c)
		near(t, "InverseReal"+name, fft.InverseReal(half.As(c).To(d), shape[last], axes...), x, r)
	}
}

func TestEveryShortLengthMatchesGonum(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for n := 1; n <= 130; n++ {
			if d != gpu.CPU() && !devicetest.Slow(d) && n > 40 && n%7 != 5 {
				continue // a real driver takes a second to compile the kernels of each length
			}
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				checkTransforms(t, d, []int{9, n}, 1)
				checkTransforms(t, d, []int{n, 9}, 0)
			})
		}
	})
}

func TestLongAndAwkwardLengthsMatchGonum(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range []int{154, 256, 257, 512, 1000, 1009, 1024, 2187, 3003, 4096, 8192, 12000, 15625, 1 << 14, 17 * 1024, 37 * 512, 1 << 16} {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				checkTransforms(t, d, []int{n}, 0)
				checkTransforms(t, d, []int{2, n, 3}, 1)
			})
		}
		checkTransforms(t, d, []int{597, 43}, 0, 1)
		checkTransforms(t, d, []int{12, 7, 80}, 2, 0)
		checkTransforms(t, d, []int{16, 15, 17}, 0, 1, 2)
	})
}

func TestALongPrimeFindsItsTone(t *testing.T) {
	const n, tone = 100_003, 77_777
	wave, want := make([]complex128, n), make([]complex128, n)
	for j := range wave {
		wave[j] = cmplx.Rect(1, 2*math.Pi*float64(j*tone%n)/n)
	}
	want[tone] = n
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, c := range []gpu.DType{gpu.Complex64, gpu.Complex128} {
			near(t, "tone", fft.Forward(d.FromSlice(wave).As(c)), gpu.CPU().FromSlice(want), c)
		}
	})
}

func TestAnalyticTurnsCosinesIntoPhasors(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range []int{7, 64, 101} {
			// A constant and, for even n, the alternating signal have no Hilbert transform.
			index := gpu.CPU().Arange(gpu.Float64, n).Reshape(n, 1)
			want := index.Mul(gpu.CPU().FromSlice([]float64{1, 3})).Mul(complex(0, 2*math.Pi/float64(n))).Exp()
			want = want.Add(index.Mul(math.Pi * float64(1-n%2)).Cos()).Add(2)
			near(t, fmt.Sprint(n), fft.Analytic(want.Real().To(d), 0), want, gpu.Complex128)
			near(t, fmt.Sprint(n), fft.Analytic(want.Real().Transpose().As(gpu.Float32).To(d), -1), want.Transpose(), gpu.Complex64)
		}
	})
}

func TestConvolveAndCorrelateMatchTheSums(t *testing.T) {
	const rows, columns, height, width = 13, 20, 4, 5
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for dtype, part := range map[gpu.DType]func(*gpu.Array) *gpu.Array{gpu.Complex128: (*gpu.Array).Conj, gpu.Float64: (*gpu.Array).Real} {
			a, b := part(noise(1, rows, columns)), part(noise(2, height, width))
			var convolved, correlated [rows + height - 1][columns + width - 1]complex128
			for i, x := range a.Complex128s() {
				for j, y := range b.Complex128s() {
					convolved[i/columns+j/width][i%columns+j%width] += x * y
					correlated[i/columns-j/width+height-1][i%columns-j%width+width-1] += x * cmplx.Conj(y)
				}
			}
			a, b = a.To(d), b.To(d)
			full := gpu.CPU().FromSlice(convolved[:])
			near(t, "Full", fft.Convolve(a, b, fft.Full), full, dtype)
			near(t, "Same", fft.Convolve(a, b, fft.Same), full.Slice(0, 1, 1+rows).Slice(1, 2, 2+columns), dtype)
			near(t, "Valid", fft.Convolve(a, b, fft.Valid), full.Slice(0, height-1, rows).Slice(1, width-1, columns), dtype)
			near(t, "Valid, swapped", fft.Convolve(b, a, fft.Valid), full.Slice(0, height-1, rows).Slice(1, width-1, columns), dtype)
			near(t, "Correlate, swapped", fft.Correlate(b, a, fft.Valid),
				gpu.CPU().FromSlice(correlated[:]).Slice(0, height-1, rows).Slice(1, width-1, columns).Flip(0).Flip(1).Conj(), dtype)
			near(t, "Correlate", fft.Correlate(a, b, fft.Full), gpu.CPU().FromSlice(correlated[:]), dtype)
			batch := fft.Convolve(gpu.Stack(0, a.Neg(), a), b.Reshape(1, height, width), fft.Full, 1, 2)
			near(t, "a batch", batch, gpu.Stack(0, full.Neg(), full), dtype)
		}
	})
}

// Same and Valid pad less than Full, and let the end wrap round into what they drop.
func TestNoModeKeepsWhatWrapsRound(t *testing.T) {
	for n := 1; n <= 20; n++ {
		for m := 1; m <= 20; m++ {
			a, b, sums := noise(n, n).Real(), noise(m+20, m).Real(), make([]float64, n+m-1)
			for i, x := range a.Float64s() {
				for j, y := range b.Float64s() {
					sums[i+j] += x * y
				}
			}
			for mode, want := range map[fft.Mode][]float64{fft.Full: sums, fft.Same: sums[(m-1)/2:][:n], fft.Valid: sums[min(n, m)-1 : max(n, m)]} {
				near(t, fmt.Sprint("mode ", mode, " of ", n, " and ", m), fft.Convolve(a, b, mode), gpu.CPU().FromSlice(want), gpu.Float64)
			}
		}
	}
}

func TestMistakesAndEmptyBatches(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a := d.Zeros(gpu.Float32, 0, 17)
		devicetest.Close(t, "empty", fft.ForwardReal(a, 1), []int{0, 9}, []float64{}, 0)
		devicetest.Panics(t, func() { fft.Forward(a) }, "axis 0 of shape [0 17] is empty")
		devicetest.Panics(t, func() { fft.Forward(a, 2) }, "no axis 2")
		devicetest.Panics(t, func() { fft.Forward(a, 1, -1) }, "twice")
		devicetest.Panics(t, func() { fft.Forward(d.Zeros(gpu.Float32)) }, "no axis")
		devicetest.Panics(t, func() { fft.ForwardReal(a.As(gpu.Complex64), 1) }, "have complex64")
		devicetest.Panics(t, func() { fft.InverseReal(a, 17, 1) }, "9 frequencies", "has 17")
		devicetest.Panics(t, func() { fft.Convolve(a, d.Zeros(gpu.Float32, 3), fft.Full) }, "[0 17] and [3]")
		devicetest.Panics(t, func() { fft.Convolve(d.Zeros(gpu.Int8, 2, 4), d.Zeros(gpu.Int8, 3, 3), fft.Valid) }, "[2 4] and [3 3]")
	})
}

// Many lines along the last axis take the fast path. An offset and the highest frequency have no Hilbert transform.
func TestAnalyticOfManyCosines(t *testing.T) {
	const lines = 19
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range []int{6, 90, 256, 34, 35} {
			values, want := make([]float64, lines*n), make([]complex128, lines*n)
			for i := range values {
				want[i] = cmplx.Rect(2, 2*math.Pi*float64((1+i/n%2)*(i%n))/float64(n)+float64(i/n)) + complex(float64(3+(1-n%2)*(i%2)), 0)
				values[i] = real(want[i])
			}
			for dtype, tolerance := range map[gpu.DType]float64{gpu.Float32: 1e-5, gpu.Float64: 1e-13} { // some roundings of values up to 6
				got := fft.Analytic(d.FromSlice(values, lines, n).As(dtype), 1).Complex128s()
				if !slices.EqualFunc(got, want, func(a, b complex128) bool { return cmplx.Abs(a-b) < tolerance }) {
					t.Errorf("%v lines of %d: the first is %v, want %v", dtype, n, got[:n], want[:n])
				}
			}
		}
	})
}
