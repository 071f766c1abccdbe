package levelset

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// limitClasses looks for no more classes than the image has levels, unless the user chose the first classes.
// A spare one would settle in the blur of the start, as a rim that is not in the image.
func (j *job) limitClasses(image *brick.Store) {
	if j.classes == 2 || j.given != nil || len(j.o.cuts()) > 0 {
		return
	}
	counts := j.histogram(image, func(part) *gpu.Array { return nil })
	if levels := max(len(slices.DeleteFunc(counts, func(n int) bool { return n == 0 })), 2); levels <= j.classes {
		j.spare, j.o.Classes, j.levelEach = j.classes-levels, levels, true
		j.model = newModel(j.n, j.spacing, j.o)
	}
}

// firstCodes returns the code that each voxel starts with.
func (j *job) firstCodes(image *brick.Store) *brick.Store {
	start := j.o.Start
	switch {
	case j.given != nil:
		return j.givenCodes(image)
	case start != 0 || len(j.o.cuts()) > 0:
	case j.o.Preset == Paper && j.fieldCount == 1:
		start = Ellipsoid
	case j.o.Preset == Paper:
		start = Seeds
	}
	if start == Seeds {
		return j.mapped(0, func(p part) *gpu.Array { return p.seedCodes(j.o.Seed) }, image)
	}
	shaped := start == Ellipsoid || start == Box
	exponent := cmp.Or(j.o.Exponent, 2)
	if start == Box {
		exponent = math.Inf(1)
	}
	// region returns where the classes go by intensity, or nil for everywhere.
	region := func(p part) *gpu.Array {
		if !shaped {
			return nil
		}
		return p.superEllipsoid(exponent)
	}
	if shaped && j.classes == 2 {
		return j.mapped(0, region, image)
	}

	smooth := image
	if !j.levelEach {
		smooth = j.mapped(1, part.localMean, image, j.mask)
		defer discard(smooth)
	}
	first, cuts := int(bit(shaped)), []int{}
	for _, cut := range j.o.cuts() {
		cuts = append(cuts, int(math.Ceil(j.window.level(cut))))
	}
	if len(cuts) == 0 {
		cuts = ndimage.OtsuCuts(j.histogram(smooth, region), j.classes-first)
	}
	var table [256]uint8
	for level := range table {
		below, _ := slices.BinarySearch(cuts, level+1)
		table[level] = uint8(gray(first + below))
	}
	return j.mapped(0, func(p part) *gpu.Array {
		codes, inside := p.k.lookUp(p.in[0], &table), region(p)
		defer codes.Free()
		defer inside.Free()
		return masked(codes, inside, 0)
	}, smooth)
}

// localMean returns the rounded mean of the 3×3×3 voxels around, as far as they lie in the mask.
func (p part) localMean() *gpu.Array {
	image, mask := p.in[0], p.in[1]
	if mask == nil {
		out := like(image)
		p.k.boxMean(out, image)
		return out
	}
	sum := func(a *gpu.Array) *gpu.Array { return ndimage.Separable(a, ndimage.Mirror, []float64{1, 1, 1}) }
	counts := chain(mask, sum, func(a *gpu.Array) *gpu.Array { return a.Maximum(1) })
	defer counts.Free()
	return chain(image, func(a *gpu.Array) *gpu.Array { return masked(a, mask, 0) }, sum,
		func(a *gpu.Array) *gpu.Array { return a.Div(counts) }, (*gpu.Array).Round, as(gpu.Uint8))
}

// histogram counts the levels that lie in both the mask and a region.
func (j *job) histogram(levels *brick.Store, region func(part) *gpu.Array) []int {
	return must(j.parts(func(p part) *gpu.Array {
		inside := region(p)
		defer inside.Free()
		if inside == nil && p.in[1] == nil {
			return p.in[0].As(gpu.Uint8)
		}
		return chain(p.in[0], as(gpu.Int16), func(a *gpu.Array) *gpu.Array { return masked(a, inside, -1) },
			func(a *gpu.Array) *gpu.Array { return masked(a, p.in[1], -1) })
	}, levels, j.mask).Histogram(256, 0, 256))
}

// superEllipsoid returns 1 inside the shape that comes within 5 voxels of the volume's faces.
func (p part) superEllipsoid(exponent float64) *gpu.Array {
	const offset = 5
	d := p.in[0].Device()
	sum := d.Zeros(gpu.Float32)
	for axis, n := range p.n {
		centre, powers, shape := float64(p.whole[axis]-1)/2, make([]float32, n), []int{1, 1, 1}
		radius := max(centre-offset, centre/2, 1)
		for i := range powers {
			powers[i] = float32(min(math.Pow(math.Abs(float64(p.origin[axis]+i)-centre)/radius, exponent), 1))
		}
		shape[axis] = n
		term := d.FromSlice(powers, shape...)
		defer term.Free()
		defer sum.Free()
		sum = sum.Add(term)
	}
	defer sum.Free()
	return sum.Less(1)
}

func (p part) seedCodes(seed int) *gpu.Array {
	codes := like(p.in[0])
	defer codes.Free()
	p.k.seeds(codes, numeric.SplitMix(uint64(seed), 0))
	// A code that is no class has the top bit set, and is one without it.
	var table [256]uint8
	for q := range 1 << p.fieldCount {
		if table[q] = uint8(q); p.allowed>>q&1 == 0 {
			table[q] -= 1 << (p.fieldCount - 1)
		}
	}
	return p.k.lookUp(codes, &table)
}

// countGiven checks the user's labels, and takes the number of classes from them if the options have none.
func (j *job) countGiven() {
	const workBytes = 12
	place, given, classes := j.place, j.given, 2
	if given.Device() != nil && given.Device() != gpu.CPU() {
		place.Whole = true
	}
	must(place.Run(j.ctx, brick.Pass{In: []*brick.Store{given}, Bytes: workBytes, Work: func(_ brick.Brick, in []*gpu.Array) *gpu.Array {
		least, most := brick.Item(in[0].Min()), brick.Item(in[0].Max())
		limit := cmp.Or(j.o.Classes, maxClasses)
		if !(least >= 0 && most < float64(limit)) {
			failf("want labels from 0 to %d to start from, have some from %g to %g", limit-1, least, most)
		}
		if brick.Item(chain(in[0], as(gpu.Uint8), func(a *gpu.Array) *gpu.Array { return a.NotEqual(in[0]) },
			func(a *gpu.Array) *gpu.Array { return a.Max() })) != 0 {
			failf("want whole numbers as labels to start from, have fractions")
		}
		classes = max(classes, int(most)+1)
		return nil
	}}))
	j.o.Classes = cmp.Or(j.o.Classes, classes)
}

// givenCodes gives the user's labels codes in the order of their mean intensities.
func (j *job) givenCodes(image *brick.Store) *brick.Store {
	labels := j.mapped(0, func(p part) *gpu.Array { return p.in[0].As(gpu.Uint8) }, j.given)
	defer discard(labels)
	t := j.imageTotals(image, labels)
	var table [256]uint8
	for rank, label := range t.ranked() {
		table[label] = uint8(gray(rank))
	}
	return j.mapped(0, func(p part) *gpu.Array { return p.k.lookUp(p.in[0], &table) }, labels)
}

// ranked returns the codes that have voxels, by rising mean.
func (t *totals) ranked() (used []int) {
	for code, count := range t.counts {
		if count > 0 {
			used = append(used, code)
		}
	}
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(t.mean(a), t.mean(b)) })
	return used
}
