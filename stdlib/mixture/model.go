package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A model is a mixture as the kernels take it: for each component its mean, the lower triangle that whitens it, and the
// logarithm of its weighted peak.
type model struct {
	d, components int
	values        []float64
}

func (m model) component(k int) []float64 {
	size := m.d + m.d*m.d + 1
	return m.values[k*size:][:size]
}

// moments is the number of sums for a component: of the weights, the samples and their products.
func (m model) moments() int { return 1 + m.d + m.d*(m.d+1)/2 }

func newModel(d, components int) model {
	return model{d, components, make([]float64, components*(d+d*d+1))}
}

// centres returns the model whose likeliest component is the nearest mean.
func centres(d int, means ...[]float64) model {
	m := newModel(d, len(means))
	for k, mean := range means {
		c := m.component(k)
		copy(c, mean)
		for i := range d {
			c[d+i*d+i] = 1
		}
	}
	return m
}

func (m *Mixture) model(d int) model {
	if m == nil || len(m.Components) == 0 {
		raw.Failf("mixture: the mixture has no components")
	}
	out := newModel(d, len(m.Components))
	for k, c := range m.Components {
		if len(c.Mean) != d || len(c.Covariance) != d || slices.ContainsFunc(c.Covariance, func(row []float64) bool { return len(row) != d }) {
			raw.Failf("mixture: the samples have %d dimensions, but component %d has a mean of %d and a covariance of %d rows", d, k, len(c.Mean), len(c.Covariance))
		}
		var factors mat.Cholesky
		if !(c.Weight > 0) || !factors.Factorize(mat.NewSymDense(d, slices.Concat(c.Covariance...))) {
			raw.Failf("mixture: component %d wants a positive weight and a positive definite covariance; a larger Ridge gives one", k)
		}
		values, lower := out.component(k), factors.RawU().T()
		copy(values, c.Mean)
		for i, whiten := 0, values[d:]; i < d; i++ {
			whiten[i*d+i] = 1 / lower.At(i, i)
			for j := range i {
				for between := j; between < i; between++ {
					whiten[i*d+j] -= lower.At(i, between) * whiten[between*d+j] / lower.At(i, i)
				}
			}
		}
		values[d+d*d] = math.Log(c.Weight) - (factors.LogDet()+float64(d)*math.Log(2*math.Pi))/2
	}
	return out
}

// update returns the mixture that has the given moments about the model's means. They come in parts, which it adds up.
func (m model) update(parts []float64, ridge float64) *Mixture {
	const leastShare = 1e-6
	sums, total := make([]float64, m.components*m.moments()), 0.0
	for part := range slices.Chunk(parts, len(sums)) {
		for i, v := range part {
			sums[i] += v
		}
	}
	for k := range m.components {
		total += sums[k*m.moments()]
	}
	next := &Mixture{}
	for k := range m.components {
		s := sums[k*m.moments():]
		if s[0] <= leastShare*total {
			continue
		}
		c := Component{s[0] / total, make([]float64, m.d), slices.Collect(slices.Chunk(make([]float64, m.d*m.d), m.d))}
		for a := range m.d {
			c.Mean[a] = m.component(k)[a] + s[1+a]/s[0]
			for b := range a + 1 {
				c.Covariance[a][b] = s[1+m.d+a*(a+1)/2+b]/s[0] - s[1+a]/s[0]*s[1+b]/s[0]
				c.Covariance[b][a] = c.Covariance[a][b]
			}
			c.Covariance[a][a] = max(c.Covariance[a][a], 0) + ridge
		}
		next.Components = append(next.Components, c)
	}
	return next
}
