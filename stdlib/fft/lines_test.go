package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func checkRandomShapes(t *testing.T, d *gpu.Device) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		shape := []int{1 + random.IntN(5), 1 + random.IntN(20), 1 + random.IntN(700)}
		random.Shuffle(3, func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
		checkTransforms(t, d, shape, random.Perm(3)[:1+random.IntN(3)]...)
	}
}

func TestRandomShapesMatchGonum(t *testing.T) { devicetest.Each(t, checkRandomShapes) }

func TestThePlainLoopsMatchGonum(t *testing.T) {
	defer func(was bool) { simd.UseAVX2 = was }(simd.UseAVX2)
	simd.UseAVX2 = false
	checkRandomShapes(t, gpu.CPU())
	checkTransforms(t, gpu.CPU(), []int{12000}, 0)
}

// The lengths take pairs, Bluestein's convolution, both, and steps.
var kindsOfLength = []int{64, 45, 37, 74, 40_000}

func TestLinesStayApartAndInputsStayWhole(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range kindsOfLength {
			x := noise(n, 1, n).Real()
			three := gpu.Concat(0, x.Mul(math.NaN()), x, x.Mul(1e30)).To(d).Compute()
			half := byGonum(x, 1).Slice(1, 0, n/2+1)
			spectra := fft.ForwardReal(three, 1)
			near(t, fmt.Sprint("back from ", n), fft.InverseReal(spectra, n, 1).Slice(0, 1, 2), x, gpu.Float64)
			fft.Inverse(spectra)
			near(t, fmt.Sprint("spectrum of ", n), spectra.Slice(0, 1, 2), half, gpu.Complex128)
			near(t, fmt.Sprint("input of ", n), three.Slice(0, 1, 2), x, gpu.Float64)
		}
	})
}

func TestInverseRealIgnoresWhatARealLineCannotHave(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range kindsOfLength {
			x := noise(n, n).Real()
			half := byGonum(x, 0).Complex128s()[:n/2+1]
			if half[0] += 5i; n%2 == 0 {
				half[n/2] -= 3i
			}
			near(t, fmt.Sprint(n), fft.InverseReal(d.FromSlice(half), n), x, gpu.Float64)
		}
	})
}

// A slice may begin between two pairs, and the padding of a convolution may begin within one.
func TestRealLinesAtOddPlaces(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, n := range []int{64, 63, 40_000, 40_001} {
			x := noise(n, n+1).Real()
			odd := x.As(gpu.Float32).To(d).Compute().Slice(0, 1, n+1)
			x = x.Slice(0, 1, n+1)
			near(t, fmt.Sprint("shifted by one, ", n), fft.Convolve(odd, d.FromSlice([]float32{0, 1}), fft.Full).Slice(0, 1, n+1), x, gpu.Float32)
			if n%2 == 0 {
				near(t, fmt.Sprint("ForwardReal of ", n), fft.ForwardReal(odd), byGonum(x, 0).Slice(0, 0, n/2+1), gpu.Complex64)
			}
			if n < 100 {
				near(t, fmt.Sprint("Forward of ", n), fft.Forward(odd), byGonum(x, 0), gpu.Complex64)
				near(t, fmt.Sprint("Inverse of ", n), fft.Inverse(odd), byGonum(x, 0).Conj().Div(n), gpu.Complex64)
			}
		}
	})
}

func TestThreeStepsFindATone(t *testing.T) {
	const n, tone = 5 << 20, 3_777_777
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		if devicetest.Slow(d) {
			t.Skip("too long for this device")
		}
		wave := make([]complex64, n)
		for j := range wave {
			wave[j] = complex64(cmplx.Rect(1, 2*math.Pi*float64(j*tone%n)/n))
		}
		want := slices.Insert(make([]float32, n-1), tone, n)
		near(t, "tone", fft.Forward(d.FromSlice(wave)), gpu.CPU().FromSlice(want), gpu.Complex64)
	})
}
