package arfi_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// rounding is the error allowed to sums of some hundred terms of size 1, in each precision.
var rounding = map[gpu.DType]float64{gpu.Float32: 2e-5, gpu.Float64: 1e-12}

func eachPrecision(t *testing.T, f func(t *testing.T, d *gpu.Device, dtype gpu.DType)) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, dtype := range []gpu.DType{gpu.Float32, gpu.Float64} {
			t.Run(dtype.String(), func(t *testing.T) { f(t, d, dtype) })
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g within %.2g", name, got, want, tolerance)
	}
}

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// speckle returns frames of an analytic signal of 60% bandwidth, moved by the given numbers of samples.
// It is a sum of whole waves, so the shifts are exact.
func speckle(seed uint64, n int, samplesPerCycle float64, shifts ...float64) [][]complex128 {
	random := rand.New(rand.NewPCG(seed, 0))
	spectrum := tabulate(n, func(k int) complex128 {
		off := (float64(k)/float64(n)*samplesPerCycle - 1) / 0.255
		if k == 0 || 2*k >= n {
			return 0
		}
		return complex(random.NormFloat64(), random.NormFloat64()) * complex(math.Exp(-off*off/2)/math.Sqrt(float64(n)/samplesPerCycle), 0)
	})
	return tabulate(len(shifts), func(frame int) []complex128 { return shifted(spectrum, shifts[frame]) })
}

// shifted returns the signal that has a one-sided spectrum, later by so many samples.
func shifted(spectrum []complex128, shift float64) []complex128 {
	n := len(spectrum)
	return fourier.NewCmplxFFT(n).Sequence(nil, tabulate(n, func(k int) complex128 {
		return spectrum[k] * cmplx.Rect(1, -2*math.Pi*float64(k)*shift/float64(n))
	}))
}

// oneSided returns the spectrum of the analytic signal, without DC, scaled for the inverse transform.
func oneSided(x []float64) []complex128 {
	n := len(x)
	spectrum := fourier.NewCmplxFFT(n).Coefficients(nil, tabulate(n, func(i int) complex128 { return complex(x[i], 0) }))
	return tabulate(n, func(k int) complex128 {
		switch {
		case k == 0 || 2*k > n:
			return 0
		case 2*k == n:
			return spectrum[k] / complex(float64(n), 0)
		}
		return 2 * spectrum[k] / complex(float64(n), 0)
	})
}

// trackPlainly is the estimators' definition, for one window, with nothing shared.
func trackPlainly(a, b []complex128, start int, o arfi.Options) (shift, coefficient float64) {
	sum := func(x, y []complex128, n int) (r complex128) {
		for i := range n {
			r += cmplx.Conj(x[i]) * y[i]
		}
		return r
	}
	r := func(q int) complex128 { return sum(a[start:], b[start+q:], o.Window) }
	size := func(x []complex128) float64 { return math.Sqrt(real(sum(x, x, o.Window))) }
	lag, slope := 0, 2*math.Pi*o.Carrier/o.SamplingRate
	switch o.Estimator {
	case arfi.Correlation:
		best := math.Inf(-1)
		for q := 1 - o.Lags; q < o.Lags; q++ {
			if score := real(r(q)) / size(b[start+q:]); score > best {
				best, lag = score, q
			}
		}
		up, down := cmplx.Phase(r(lag+1)/r(lag)), cmplx.Phase(r(lag)/r(lag-1))
		guess := max(-1, min(1, -2*cmplx.Phase(r(lag))/(up+down)))
		slope = up*(1+guess)/2 + down*(1-guess)/2
	case arfi.Loupas:
		slope = cmplx.Phase(sum(a[start:], a[start+1:], o.Window-1) + sum(b[start:], b[start+1:], o.Window-1))
	}
	return float64(lag) - cmplx.Phase(r(lag))/slope, cmplx.Abs(r(lag)) / size(a[start:]) / size(b[start+lag:])
}

// radonPlainly is the Radon sum's definition. It returns the delay from the first trace to the last.
func radonPlainly(traces [][]float64, shortest, longest int) float64 {
	at := func(y []float64, t float64) float64 {
		i, part := math.Modf(t)
		return (1-part)*y[int(i)] + part*y[min(int(i)+1, len(y)-1)]
	}
	g, best := map[int]float64{}, shortest
	for delay := shortest; delay <= longest; delay++ {
		g[delay] = math.Inf(-1)
		for start := range len(traces[0]) - delay {
			var sum float64
			for line, y := range traces {
				sum += at(y, float64(start)+float64(delay*line)/float64(len(traces)-1))
			}
			g[delay] = max(g[delay], sum)
		}
		if g[delay] > g[best] {
			best = delay
		}
	}
	if best == shortest || best == longest {
		return math.NaN()
	}
	return float64(best) + (g[best-1]-g[best+1])/(2*(g[best-1]-2*g[best]+g[best+1]))
}

// pulses returns a Gaussian of 0.3 ms that crosses lines 0.52 mm apart at a speed, in 100 frames at 10 kHz.
func pulses(lines int, speed float64) [][]float64 {
	return tabulate(lines, func(line int) []float64 {
		return tabulate(100, func(frame int) float64 {
			t := (0.1*float64(frame) - 1 - (3.12+0.52*float64(line))/speed) / 0.3
			return math.Exp(-t * t / 2)
		})
	})
}
