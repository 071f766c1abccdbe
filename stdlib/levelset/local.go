package levelset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// LocalOptions are the settings of [Local]. The weights are 1 by default, and a negative one turns its term off.
type LocalOptions struct {
	// Start is the mask to start from, as a *volume.Volume or a *gpu.Array. By default it is the brighter of two classes
	// under a smooth, unknown gain, as in Li et al., IEEE Trans. Image Processing 20(7), 2011.
	Start any

	// Radius, in mm, is the standard deviation of the window of the local means; 4 voxels by default.
	// The start should come within about that of the border.
	Radius float64

	Means      float64 // pulls the border to half way between the local means on its two sides
	Edges      float64 // pulls it to the steepest slope
	Smoothness float64 // moves it by its curvature, where there is no edge; at most 16

	// Balloon moves the border out, or if negative in, by so many voxels in an iteration where there is no edge.
	// It is from -0.5 to 0.5. With it a small start fills a region.
	Balloon float64

	MaxIterations int // 100 by default. The border moves about half a voxel in each, at most.
}

// A Contour is a border that is placed more finely than the voxels.
type Contour struct {
	Mask  *volume.Volume // uint8: 1 inside
	Field *volume.Volume // float32: positive inside, and near the border about the distance to it in mm

	Iterations int
	Converged  bool // on average the border has stopped moving
}

// String returns a summary on one line.
func (c *Contour) String() string {
	state := "converged"
	if !c.Converged {
		state = "not converged"
	}
	return fmt.Sprintf("contour round %d voxels; %s after %d iterations", c.Mask.Data.CountNonzero(), state, c.Iterations)
}

// Surface returns the closed surface where the field of a 3D contour is 0, as [mesh.Isosurface] makes it.
func (c *Contour) Surface() *mesh.Mesh { return mesh.Isosurface(c.Field, 0) }

// Local returns one region of a scan or a picture, by a level set with local means and an edge term, which uneven brightness
// does not mislead. The scan is a *volume.Volume or a *gpu.Array, in which NaN and infinity count as the lowest value.
//
// With g = 1 / (1 + |∇I|²/k²), where k is three times the usual slope, the border moves out at the speed
//
//	Means · (I - (c₁ + c₀)/2) / (c₁ - c₀)  +  Edges · ∇(log g)·∇φ/8  +  g · (Smoothness · κ/4 + Balloon)
//
// where c₁ and c₀ are the local means inside and outside. The first term fades where they differ by less than the noise.
// Each step rebuilds the field from the blurred share of each voxel that is inside, so it needs no other upkeep.
// It takes about 80 bytes a voxel, and is not streamed.
func Local(ctx context.Context, scan any, options ...LocalOptions) (_ *Contour, err error) {
	const still = 1e-3 // voxels in an iteration
	defer raw.Catch(&err)
	var temp raw.Scope
	defer temp.Free()
	o, v := raw.Options(options), space.Grey("levelset: the scan", scan, true)
	temp.Keep(v.Data)
	if err := o.check(); err != nil {
		return nil, err
	}
	l := newLocal(&temp, v, o)
	inside, c := l.start(v), &Contour{}
	var field *gpu.Array
	defer func() { raw.Free(inside, field) }()
	limit := cmp.Or(o.MaxIterations, 100)
	task := progress.Start(ctx, "local level set", "iterations", limit)
	defer task.Finish()
	for c.Iterations < limit && !c.Converged {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		next, shares, moved := l.step(inside)
		raw.Free(inside, field)
		field, inside, c.Iterations, c.Converged = next, shares, c.Iterations+1, moved < still
		task.Set(c.Iterations)
	}
	c.Mask, c.Field = v.WithData(temp.Borrow(field).Greater(0).Out()), v.WithData(temp.Borrow(field).Mul(l.Unit).Out())
	return c, nil
}

func (o LocalOptions) check() error {
	switch sum := o.Radius + o.Means + o.Edges + o.Smoothness; {
	case math.IsNaN(sum) || math.IsInf(sum, 0) || o.Radius < 0 || o.MaxIterations < 0:
		return errors.New("levelset: want finite weights, and a positive radius and number of iterations")
	case o.Smoothness > 16 || !(math.Abs(o.Balloon) <= 0.5):
		return fmt.Errorf("levelset: want a smoothness of at most 16 and a balloon from -0.5 to 0.5, have %g and %g", o.Smoothness, o.Balloon)
	}
	return nil
}

// local is what stays the same while a contour moves. The image runs from 0 to 1, and lengths are in the metric's units.
type local struct {
	space.Metric
	LocalOptions
	image, mean  *gpu.Array
	open, ridges *gpu.Array // g, and its logarithm
	black, noise float64    // black is where the scan's own 0 lies, if it has nothing below that
}

func newLocal(temp *raw.Scope, v *volume.Volume, o LocalOptions) *local {
	l := &local{Metric: space.MetricOf(v.Data.Shape(), v.Spacing), LocalOptions: o}
	for _, weight := range []*float64{&l.Means, &l.Edges, &l.Smoothness} {
		*weight = max(cmp.Or(*weight, 1), 0)
	}
	l.Radius = cmp.Or(o.Radius/l.Unit, 4)
	low, high := space.Levels(v.Data)
	if low == high {
		raw.Failf("levelset: the scan is constant")
	}
	image := space.Scaled(temp.Borrow(v.Data), low, high).Compute()
	slope := l.steepness(l.Blur(image, 1))
	// Where most of a scan is exactly level, its edges set the scale.
	ranks := slope.A.Percentiles(50, 100)
	l.black, l.noise = -max(low, 0)/(high-low), max(3*ranks[0], ranks[1]/10, 1e-9)
	ridges := slope.Div(l.noise).Square().Do((*gpu.Array).Log1p).Mul(-1).Compute()
	l.image, l.mean, l.ridges, l.open = image.A, l.Blur(image, l.Radius).A, ridges.A, ridges.Do((*gpu.Array).Exp).Compute().A
	return l
}

func (l *local) steepness(t raw.Term) raw.Term {
	return l.Sum(t, func(axis int) raw.Term { return l.Slope(t, axis).Square() }).Sqrt().Compute()
}

// start returns the first share of each voxel that is inside.
func (l *local) start(v *volume.Volume) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	if l.Start == nil {
		return l.brighter()
	}
	const what = "levelset: the start"
	given := space.Grey(what, l.Start, false)
	temp.Keep(given.Data)
	mask := temp.Term(space.Onto(what, given, v, ndimage.Nearest, 0).Data).Not().Not()
	if !mask.A.Any() || mask.A.All() {
		raw.Failf("levelset: the start has no border: it is all inside or all outside")
	}
	return mask.As(gpu.Float32).Out()
}

// brighter takes turns at two classes, their levels, and the smooth gain by which the image departs from those.
func (l *local) brighter() *gpu.Array {
	const rounds = 12
	var temp raw.Scope
	defer temp.Free()
	image := l.Blur(temp.Borrow(l.image), 1).Sub(l.black).Compute().A
	bright := temp.Borrow(image).Greater(ndimage.Otsu(image)).Out()
	gain := image.Device().Full(gpu.Float32, 1, image.Shape()...)
	defer func() { raw.Free(bright, gain) }()
	for range rounds {
		if !bright.Any() || bright.All() {
			break
		}
		var temp raw.Scope
		in, b, i := temp.Term(bright), temp.Term(gain), temp.Borrow(image)
		level := func(class raw.Term) float64 {
			return raw.Item(i.Mul(b).A.Among(class.A).Sum()) / max(raw.Item(b.Square().A.Among(class.A).Sum()), 1e-30)
		}
		light, dark := level(in), level(in.Not())
		model := in.As(gpu.Float32).Mul(light - dark).Add(dark)
		// Far from anything bright, a black background says nothing of the gain, which then stays near 1.
		prior := light * light / 100
		b = l.Blur(i.Mul(model), 2*l.Radius).Add(prior).Div(l.Blur(model.Square(), 2*l.Radius).Add(prior))
		gain, bright = b.Out(), i.Greater(b.Mul((light+dark)/2)).Out()
		temp.Free()
	}
	return temp.Borrow(bright).As(gpu.Float32).Out()
}

// step returns the next field, the share of each voxel that is inside it, and how far the border has moved on average.
func (l *local) step(shares *gpu.Array) (field, next *gpu.Array, moved float64) {
	const (
		width     = 0.7071 // of the blur, which moves a border by κ/4
		fastest   = 0.7    // of the forces together, so that none turns a voxel that is far from the border
		edgeSpeed = 0.125
		little    = 1e-3 // a side with less of the window than this takes the mean of all
	)
	var temp raw.Scope
	defer temp.Free()
	inside, image, open, mean := temp.Borrow(shares), temp.Borrow(l.image), temp.Borrow(l.open), temp.Borrow(l.mean)
	// A blurred half space is the error function of the distance. A wider blur adds curvature, so two give any amount of it.
	distance := func(sigma float64) raw.Term {
		return l.Blur(inside, sigma).Mul(2).Sub(1).Clamp(-0.995, 0.995).Do((*gpu.Array).Erfinv).Mul(math.Sqrt2*sigma).Clamp(-1.5, 1.5).Compute()
	}
	wider := max(2, l.Smoothness)
	near := distance(width)
	bend := distance(width * math.Sqrt(wider)).Sub(near).Div(wider - 1)
	share, sum := l.Blur(inside, l.Radius), l.Blur(inside.Mul(image), l.Radius)
	inner, outer := sum.Add(mean.Mul(little)).Div(share.Add(little)), sum.Sub(mean.Mul(1+little)).Div(share.Sub(1+little))
	contrast, ridges := inner.Sub(outer), temp.Borrow(l.ridges)
	force := image.Sub(inner.Add(outer).Div(2)).Mul(contrast).Div(contrast.Square().Add(l.noise * l.noise)).Mul(l.Means).
		Add(l.Sum(near, func(axis int) raw.Term { return l.Slope(ridges, axis).Mul(l.Slope(near, axis)) }).Mul(edgeSpeed * l.Edges)).
		Add(open.Mul(l.Balloon))
	phi := near.Add(bend.Mul(open.Mul(l.Smoothness).Sub(1))).Add(force.Clamp(-fastest, fastest)).Compute()
	// The field changes by so much across a voxel.
	across := l.Sum(phi, func(axis int) raw.Term { return l.Slope(phi, axis).Mul(l.Steps[axis]).Square() }).Sqrt()
	after := phi.Div(across.Maximum(1e-3)).Add(0.5).Clamp(0, 1).Compute()
	border := raw.Item(l.steepness(after).A.Sum())
	return phi.Out(), after.Out(), raw.Item(after.Sub(inside).Do((*gpu.Array).Abs).A.Sum()) / max(border, 1)
}
