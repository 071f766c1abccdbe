package ir

import "slices"

// A Piece is part of a function of an index i: from From up to the next piece, it is Base + Stride*i.
type Piece struct{ From, Base, Stride int }

// At returns the value of the piece's line at any index.
func (p Piece) At(i int) int { return p.Base + p.Stride*i }

// A Path is a function of an index, in straight pieces. Slices, flips and transposes take one piece, and pads, rolls and
// a stencil's borders a few.
type Path []Piece

// Line returns the path base + stride*i.
func Line(base, stride int) Path { return Path{{0, base, stride}} }

// Piece returns the number of the piece that holds an index.
func (f Path) Piece(i int) (k int) {
	for k+1 < len(f) && f[k+1].From <= i {
		k++
	}
	return k
}

// At returns the value at an index.
func (f Path) At(i int) int { return f[f.Piece(i)].At(i) }

// End returns where piece k ends, among n indices.
func (f Path) End(k, n int) int {
	if k+1 < len(f) {
		return min(f[k+1].From, n)
	}
	return n
}

// Tidy returns the same function of n indices in the fewest pieces, so that equal functions are spelt alike.
func (f Path) Tidy(n int) (tidy Path) {
	for k, p := range f {
		end := f.End(k, n)
		if p.From >= end {
			continue
		}
		if end-p.From == 1 && len(f) > 1 {
			p = Piece{p.From, p.At(p.From), 0}
		}
		if len(tidy) > 0 {
			last := &tidy[len(tidy)-1]
			if last.At(p.From) == p.At(p.From) && last.At(end-1) == p.At(end-1) {
				continue
			} else if p.From-last.From == 1 && p.At(last.From) == last.At(last.From) {
				last.Base, last.Stride = p.Base, p.Stride
				continue
			}
		}
		tidy = append(tidy, p)
	}
	if tidy == nil {
		return Line(0, 0)
	}
	return tidy
}

// After returns f(g(i)) for n indices.
func (f Path) After(g Path, n int) (composed Path) {
	for j, inner := range g {
		for i, end := inner.From, g.End(j, n); i < end; {
			at := inner.At(i)
			k, run := f.Piece(at), end-i
			if inner.Stride > 0 && k+1 < len(f) {
				run = (f[k+1].From - at + inner.Stride - 1) / inner.Stride
			} else if inner.Stride < 0 && k > 0 {
				run = (at-f[k].From)/-inner.Stride + 1
			}
			composed = append(composed, Piece{i, f[k].At(inner.Base), f[k].Stride * inner.Stride})
			i += run
		}
	}
	return composed.Tidy(n)
}

func (f Path) plus(g Path, n int) (sum Path) {
	for i := 0; i < n; {
		j, k := f.Piece(i), g.Piece(i)
		sum = append(sum, Piece{i, f[j].Base + g[k].Base, f[j].Stride + g[k].Stride})
		i = min(f.End(j, n), g.End(k, n))
	}
	return sum.Tidy(n)
}

// A Term is a path along one axis of a loop.
type Term struct {
	Axis int
	Path Path
}

// Equal reports whether two terms are spelt alike.
func (t Term) Equal(u Term) bool { return t.Axis == u.Axis && slices.Equal(t.Path, u.Path) }

// A Place is a function of a loop's indices: an offset, plus a term for some of the axes, in their order.
type Place struct {
	Offset int
	Terms  []Term
}

// Along returns the place that follows a path along one axis of a loop's shape.
func Along(shape []int, axis int, f Path) Place {
	switch {
	case shape[axis] == 1 || len(f) == 1 && f[0].Stride == 0:
		return Place{Offset: f[0].Base}
	case len(f) == 1:
		return Place{f[0].Base, []Term{{axis, Line(0, f[0].Stride)}}}
	}
	return Place{0, []Term{{axis, f}}}
}

// Flat returns the place that counts through a shape in row-major order.
func Flat(shape []int) (p Place) {
	stride := 1
	for axis, n := range slices.Backward(shape) {
		if n > 1 {
			p.Terms = append(p.Terms, Term{axis, Line(0, stride)})
		}
		stride *= n
	}
	slices.Reverse(p.Terms)
	return p
}

// Equal reports whether two places are spelt alike.
func (p Place) Equal(q Place) bool {
	return p.Offset == q.Offset && slices.EqualFunc(p.Terms, q.Terms, Term.Equal)
}

// On returns the path along an axis, which is 0 if the place has none.
func (p Place) On(axis int) Path {
	for _, t := range p.Terms {
		if t.Axis == axis {
			return t.Path
		}
	}
	return still
}

var still = Line(0, 0)

// At returns the place for the given indices.
func (p Place) At(index []int) int {
	at := p.Offset
	for _, t := range p.Terms {
		at += t.Path.At(index[t.Axis])
	}
	return at
}

// Plus returns p + scale*q.
func (p Place) Plus(shape []int, scale int, q Place) Place {
	sum := Place{p.Offset + scale*q.Offset, slices.Clone(p.Terms)}
	for _, t := range q.Terms {
		f := make(Path, len(t.Path))
		for k, piece := range t.Path {
			f[k] = Piece{piece.From, scale * piece.Base, scale * piece.Stride}
		}
		i, found := slices.BinarySearchFunc(sum.Terms, t.Axis, func(u Term, axis int) int { return u.Axis - axis })
		if found {
			f = f.plus(sum.Terms[i].Path, shape[t.Axis])
			sum.Terms = slices.Delete(sum.Terms, i, i+1)
		}
		added := Along(shape, t.Axis, f)
		sum.Offset, sum.Terms = sum.Offset+added.Offset, slices.Insert(sum.Terms, i, added.Terms...)
	}
	return sum
}

// Through returns f of a place that has one term at most.
func (p Place) Through(shape []int, f Path) Place {
	if len(p.Terms) == 0 {
		return Place{Offset: f.At(p.Offset)}
	}
	axis, inner := p.Terms[0].Axis, slices.Clone(p.Terms[0].Path)
	for k := range inner {
		inner[k].Base += p.Offset
	}
	return Along(shape, axis, f.After(inner, shape[axis]))
}
