package mixture

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func fit(t *testing.T, samples, weights *gpu.Array, o Options) *Mixture {
	t.Helper()
	m, err := Fit(t.Context(), samples, weights, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func flat(values ...[]float64) *gpu.Array { return gpu.CPU().FromSlice(slices.Concat(values...)) }

func TestOneGaussianMatchesGonum(t *testing.T) {
	const n, ridge = 257, 0.01
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for dims := 1; dims <= mostDimensions; dims++ {
			if d != gpu.CPU() && dims != 1 && dims != 3 && dims != 8 {
				continue // each is compiled when first used
			}
			samples, weights := d.Normal(gpu.Float32, dims, n, dims).CumSum(1).Add(1000), d.Uniform(gpu.Float32, 9, n)
			m := fit(t, samples, weights, Options{Components: 1, Ridge: ridge})
			x, w, total := samples.ToMatrix(), weights.Float64s(), weights.As(gpu.Float64).Sum().Item()
			mean, covariance := make([]float64, dims), mat.NewSymDense(dims, nil)
			stat.CovarianceMatrix(covariance, x, w)
			covariance.ScaleSym((total-1)/total, covariance)
			for i := range mean {
				mean[i] = stat.Mean(mat.Col(nil, i, x), w)
				covariance.SetSym(i, i, covariance.At(i, i)+ridge)
			}
			devicetest.Close(t, "mean", flat(m.Components[0].Mean), nil, mean, 1e-12)
			devicetest.Close(t, "covariance", flat(m.Components[0].Covariance...), nil, mat.DenseCopyOf(covariance).RawMatrix().Data, 1e-9)
			normal, _ := distmv.NewNormal(mean, covariance, nil)
			want := make([]float64, n)
			for i := range want {
				want[i] = normal.LogProb(x.RawRowView(i))
			}
			devicetest.Close(t, "density", m.LogDensity(samples), []int{n}, want, 1e-6)
		}
	})
}

func TestOverlappingGaussiansAreRecovered(t *testing.T) {
	const n = 6000
	random, values := rand.New(rand.NewPCG(1, 1)), make([]float32, 0, 2*n)
	for i := range n {
		a, b := float32(random.NormFloat64()), float32(random.NormFloat64())
		if i%4 == 0 {
			values = append(values, 4+0.5*a, 0.5*b)
		} else {
			values = append(values, 1.5*a, a+b)
		}
	}
	var fits [][]float64
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		samples := d.FromSlice(values, n, 2)
		m := fit(t, samples, nil, Options{Components: 2, EM: 30})
		slices.SortFunc(m.Components, func(a, b Component) int { return int(a.Mean[0] - b.Mean[0]) })
		var got []float64
		for _, c := range m.Components {
			got = slices.Concat(got, []float64{c.Weight}, c.Mean, c.Covariance[0], c.Covariance[1])
		}
		// Three standard errors of a mean or a variance from this many samples.
		devicetest.Close(t, "parameters", flat(got), nil, []float64{0.75, 0, 0, 2.25, 1.5, 1.5, 2, 0.25, 4, 0, 0.25, 0, 0, 0.25}, 0.07)
		devicetest.Close(t, "labels", m.Labels(d.FromSlice([]float32{0, 0, 4, 0, 4, 4}, 3, 2)), []int{3}, []float64{0, 1, 0}, 0)
		fits = append(fits, got)

		axis := d.Arange(gpu.Float32, 100).Mul(0.2).Sub(10)
		ones := d.Full(gpu.Float32, 1, 100, 100)
		if mass := m.LogDensity(gpu.Stack(2, ones.Mul(axis), ones.Mul(axis.Reshape(100, 1)))).Exp().Sum().Item() * 0.04; math.Abs(mass-1) > 1e-4 {
			t.Errorf("the density adds up to %g", mass)
		}
	})
	if len(fits) == 2 {
		devicetest.Close(t, "the two devices", flat(fits[0]), nil, fits[1], 1e-9)
	}
}

func TestFewDistinctSamples(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		samples := d.FromSlice([]float32{5, 5, 5, float32(math.NaN())}, 4, 1)
		m := fit(t, samples, d.FromSlice([]float32{1, 2, 1, 0}), Options{})
		if len(m.Components) != 1 || m.Components[0].Mean[0] != 5 || math.IsNaN(m.LogDensity(samples).At(0)*0) {
			t.Errorf("equal samples give %v", m)
		}
	})
}

func TestRefusals(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		samples := d.Normal(gpu.Float32, 1, 9, 2)
		for phrase, c := range map[string][2]*gpu.Array{
			"Reshape(-1, 1)": {samples.Reshape(-1), nil}, "no samples": {samples.Slice(0, 0, 0), nil}, "NaN": {samples.Div(0), nil},
			"shape [9]": {samples, d.Zeros(gpu.Float32, 8)}, "negative": {samples, d.Full(gpu.Float32, -1, 9)}, "are 0": {samples, d.Zeros(gpu.Float32, 9)},
		} {
			if _, err := Fit(t.Context(), c[0], c[1], Options{}); err == nil || !strings.Contains(err.Error(), phrase) {
				t.Errorf("got the error %v, want one with %q", err, phrase)
			}
		}
		devicetest.Panics(t, func() { fit(t, samples, nil, Options{}).LogDensity(samples.Reshape(6, 3)) }, "3 dimensions")
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Fit(ctx, samples, nil, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled fit gives %v", err)
		}
	})
}
