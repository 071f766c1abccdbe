package spn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

// A fit is point sources that explain a survey. Its slices have an item for each of the survey's rows, and are replaced, never changed.
type fit struct {
	*survey
	spots     []Spot
	strengths []float64 // of each colour
	corrected bool

	data, counts []float64 // the mean of a patch's readings, and their number
	ratios       []float64 // of the light by photons to that by SPN
	weights      []float64 // one over the noise, to within a factor
}

// newFit returns the best single source, or none.
func newFit(v *survey) *fit {
	f := &fit{survey: v, strengths: v.given, ratios: slices.Repeat([]float64{1}, v.rows)}
	if v.given == nil {
		f.strengths = slices.Repeat([]float64{1}, len(v.colours))
	}
	for _, view := range v.views {
		for _, group := range view.groups {
			sum := 0.0
			for _, r := range numeric.Pick(v.readings, numeric.Pick(view.members, group)) {
				sum += r.Value
			}
			f.data, f.counts = append(f.data, sum/float64(len(group))), append(f.counts, float64(len(group)))
		}
	}
	f.weights = f.weightsFor(f.data, 0.3)
	if first := f.withOneMore(); first != nil {
		return first
	}
	return f
}

// weightsFor takes a reading's noise to grow with its light from a floor, which is a share of the brightest in its view.
// Averaging helps only so far, since the model's errors do not average out.
func (f *fit) weightsFor(light []float64, floor float64) []float64 {
	const mostAveraged = 8
	weights := make([]float64, f.rows)
	for _, view := range f.views {
		own := light[view.first:][:len(view.groups)]
		brightest := max(floats.Max(own), 1e-3*floats.Norm(f.data, math.Inf(1)))
		for k, value := range own {
			weights[view.first+k] = 1 / ((max(value, 0) + floor*brightest) * math.Sqrt(1/f.counts[view.first+k]+1./mostAveraged))
		}
	}
	return weights
}

// reweigh takes the floor of the noise under which the gaps are likeliest.
func (f *fit) reweigh() {
	model, least := f.model(), math.Inf(1)
	for _, floor := range []float64{0.02, 0.05, 0.15, 0.5, 2, 10} {
		tried := *f
		tried.weights = f.weightsFor(model, floor)
		cost := float64(f.rows) * math.Log(tried.squares(model))
		for _, w := range tried.weights {
			cost -= 2 * math.Log(w)
		}
		if cost < least {
			f.weights, least = tried.weights, cost
		}
	}
}

// factors returns what turns each row's light by SPN into its reading.
func (f *fit) factors() []float64 {
	factors := slices.Clone(f.ratios)
	for _, view := range f.views {
		floats.Scale(f.strengths[view.colour], factors[view.first:][:len(view.groups)])
	}
	return factors
}

// model returns what the rows read from the spots, or nil if one is outside the body.
func (f *fit) model() []float64 {
	sum := make([]float64, f.rows)
	for _, s := range f.spots {
		column := f.column(s.At)
		if column == nil {
			return nil
		}
		floats.AddScaled(sum, s.Power, column)
	}
	floats.Mul(sum, f.factors())
	return sum
}

func (f *fit) gaps(model []float64) []float64 {
	gaps := floats.SubTo(make([]float64, f.rows), f.data, model)
	floats.Mul(gaps, f.weights)
	return gaps
}

// squares returns the sum of the squared gaps, and of what no model of a body can be trusted to.
func (f *fit) squares(model []float64) float64 {
	if model == nil {
		return math.Inf(1)
	}
	const exact = 0.01
	gaps, all := f.gaps(model), f.gaps(make([]float64, f.rows))
	return floats.Dot(gaps, gaps) + exact*exact*floats.Dot(all, all)
}

// unknowns is the number of each spot's x, y, z and log power, and the log strength of each colour but the first.
func (f *fit) unknowns() int {
	if f.given != nil {
		return 4 * len(f.spots)
	}
	return 4*len(f.spots) + len(f.colours) - 1
}

// moved returns the fit with a step added to its unknowns.
func (f *fit) moved(step []float64) *fit {
	g := *f
	g.spots, g.strengths = slices.Clone(f.spots), slices.Clone(f.strengths)
	for i, s := range g.spots {
		g.spots[i] = Spot{At: dense.Add(s.At, 1, tetra.Point(step[4*i:])), Power: s.Power * math.Exp(step[4*i+3])}
	}
	for i, change := range step[4*len(g.spots):] {
		g.strengths[i+1] *= math.Exp(change)
	}
	if f.given == nil {
		mean := 0.0
		for _, view := range f.views {
			mean += g.strengths[view.colour] / float64(len(f.views))
		}
		floats.Scale(1/mean, g.strengths)
		for i := range g.spots {
			g.spots[i].Power *= mean
		}
	}
	return &g
}

// jacobian returns the weighted model's derivatives by the unknowns. Its differences span a good part of an element, since the
// light is linear in each, and its slope jumps between them.
func (f *fit) jacobian(model []float64) *mat.Dense {
	const span = 0.15
	j := mat.NewDense(f.rows, f.unknowns(), nil)
	for k := range f.unknowns() {
		ends, length := [2][]float64{model, model}, 0.0
		for side := range ends {
			step := make([]float64, f.unknowns())
			step[k] = span * float64(2*side-1)
			if there := f.moved(step).model(); there != nil {
				ends[side], length = there, length+span
			}
		}
		for row, w := range f.weights {
			j.Set(row, k, w*(ends[1][row]-ends[0][row])/max(length, span))
		}
	}
	return j
}

// settle improves the unknowns by Levenberg and Marquardt's method.
func (f *fit) settle() {
	const mostSteps, longest = 60, 2
	model, damping := f.model(), 1e-3
	for range mostSteps {
		j, before := f.jacobian(model), f.squares(model)
		var normal mat.Dense
		var slope, step mat.VecDense
		normal.Mul(j.T(), j)
		slope.MulVec(j.T(), mat.NewVecDense(f.rows, f.gaps(model)))
		for ; damping < 1e4; damping *= 5 {
			damped := mat.DenseCopyOf(&normal)
			for k := range f.unknowns() {
				damped.Set(k, k, (1+damping)*normal.At(k, k)+1e-9*mat.Trace(&normal))
			}
			if step.SolveVec(damped, &slope) != nil {
				continue
			}
			step.ScaleVec(min(1, longest/mat.Norm(&step, math.Inf(1))), &step)
			if g := f.moved(step.RawVector().Data); g.squares(g.model()) < before {
				*f, model, damping = *g, g.model(), max(damping/10, 1e-7)
				break
			}
		}
		if f.squares(model) > (1-1e-5)*before {
			return
		}
	}
}

// bestNode returns the spot at a node whose light is most like what is still unexplained, and whether there is one.
func (f *fit) bestNode() (Spot, bool) {
	const dimmest = 1e-4 // of the brightest node's light; under that, the solver's tolerance shows
	factors, gaps := f.factors(), f.gaps(f.model())
	floats.Mul(factors, f.weights)
	along, squares := raw.Make[float64](len(f.mesh.Nodes)), raw.Make[float64](len(f.mesh.Nodes))
	parallel.For(len(along), 512, func(lo, hi int) {
		column := make([]float64, f.rows)
		for node := lo; node < hi; node++ {
			clear(column)
			f.addNode(column, node, 1)
			floats.Mul(column, factors)
			along[node], squares[node] = floats.Dot(column, gaps), floats.Dot(column, column)
		}
	})
	best, most, least := Spot{}, 0.0, dimmest*dimmest*floats.Max(squares)
	for node, square := range squares {
		if gain := along[node] / math.Sqrt(square); square > least && gain > most {
			best, most = Spot{At: f.mesh.Nodes[node], Power: along[node] / square}, gain
		}
	}
	return best, most > 0
}

// withOneMore returns the best fit with another spot, or nil if there is none. It tries a new one, and each old one split in two.
func (f *fit) withOneMore() (best *fit) {
	const mostSpots, apart = 8, 1.2 // mm
	if len(f.spots) == mostSpots || len(f.spots) > 0 && 2*(f.unknowns()+4) > f.rows {
		return nil
	}
	try := func(spots ...Spot) {
		g := *f
		if g.spots, g.corrected = spots, false; g.model() == nil {
			return
		} else if g.settle(); best == nil || g.squares(g.model()) < best.squares(best.model()) {
			best = &g
		}
	}
	if s, ok := f.bestNode(); ok {
		try(append(slices.Clone(f.spots), s)...)
	}
	for i, s := range f.spots {
		for _, direction := range []tetra.Point{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.6, 0.6, 0.6}, {0.6, -0.6, 0.6}, {0.6, 0.6, -0.6}, {-0.6, 0.6, 0.6}} {
			half := func(side float64) Spot { return Spot{At: dense.Add(s.At, side*apart, direction), Power: s.Power / 2} }
			try(slices.Concat(f.spots[:i], f.spots[i+1:], []Spot{half(1), half(-1)})...)
		}
	}
	if best != nil {
		best.reweigh()
		best.settle()
	}
	return best
}

// beats reports whether the fit is likelier than one with fewer spots by more than chance, and each of its spots is seen.
// The price of an unknown is twice Schwarz's, since a spot's place is searched for as well.
func (f *fit) beats(fewer *fit) bool {
	const faintest = 0.02
	rival := *fewer
	rival.weights, rival.ratios = f.weights, f.ratios
	rival.settle()
	all, rows := floats.Norm(f.gaps(make([]float64, f.rows)), 2), float64(f.rows)
	for _, s := range f.spots {
		own := f.column(s.At)
		floats.Mul(own, f.factors())
		if floats.Mul(own, f.weights); s.Power*floats.Norm(own, 2) < faintest*all {
			return false
		}
	}
	before := *fewer
	before.weights = f.weights
	before.settle()
	least := min(rival.squares(rival.model()), before.squares(before.model()))
	return rows*math.Log(least/f.squares(f.model())) > 2*4*math.Log(rows)
}

// scaleTo makes the model give the spots' light as photons gave it, and fits again. Where that light is within the
// readings' noise it is unsure itself, and its view's overall ratio takes over.
func (f *fit) scaleTo(lights []tally) {
	plain := *f
	plain.ratios, plain.strengths = slices.Repeat([]float64{1}, f.rows), slices.Repeat([]float64{1}, len(f.colours))
	solved := plain.model()
	f.ratios = make([]float64, f.rows)
	for i, view := range f.views {
		own, walked := solved[view.first:][:len(view.groups)], make([]float64, len(view.groups))
		for k, mean := range view.means {
			walked[k] = mean.read(lights[i].exitance)
		}
		overall, floor := 1.0, 0.005*floats.Norm(own, math.Inf(1))+math.SmallestNonzeroFloat64
		if floats.Sum(walked) > 0 && floats.Sum(own) > 0 {
			overall = floats.Sum(walked) / floats.Sum(own)
		}
		for k := range own {
			f.ratios[view.first+k] = (walked[k] + overall*floor) / (max(own[k], 0) + floor)
		}
	}
	f.settle()
	f.reweigh()
	f.settle()
}

// withSpreads returns the spots with their standard errors.
func (f *fit) withSpreads() []Spot {
	model, spots := f.model(), slices.Clone(f.spots)
	var normal, covariance mat.Dense
	j := f.jacobian(model)
	normal.Mul(j.T(), j)
	for k := range f.unknowns() {
		normal.Set(k, k, normal.At(k, k)+1e-12*mat.Trace(&normal))
	}
	err := covariance.Inverse(&normal)
	for i := range spots {
		spots[i].Spread = math.Inf(1)
		var parts mat.SVD
		if err == nil && parts.Factorize(covariance.Slice(4*i, 4*i+3, 4*i, 4*i+3), mat.SVDNone) {
			spots[i].Spread = math.Sqrt(parts.Values(nil)[0] * f.squares(model) / float64(max(f.rows-f.unknowns(), 1)))
		}
	}
	return spots
}
