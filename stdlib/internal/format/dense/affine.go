package dense

import "math"

// An Affine holds three steps and then an origin. It takes (i, j, k) to a point, or one world to another.
type Affine [4][3]float64

// Affine returns the steps of [Geometry.Basis], and the origin.
func (g Geometry) Affine() Affine {
	steps := g.Basis()
	return Affine{steps[0], steps[1], steps[2], g.Origin}
}

// Of returns the map that applies b and then a. The zero Affine leaves b as it is.
func (a Affine) Of(b Affine) (c Affine) {
	if a == (Affine{}) {
		return b
	}
	c[3] = a[3]
	for j := range c {
		for i := range 3 {
			size := math.Abs(c[j][i])
			for k := range 3 {
				c[j][i] += a[k][i] * b[j][k]
				size += math.Abs(a[k][i] * b[j][k])
			}
			if math.Abs(c[j][i]) < 1e-12*size {
				c[j][i] = 0 // all that is left is rounding
			}
		}
	}
	return c
}

// To returns the map that takes each point where a puts it to where b does. It is zero if the two agree as nearly as
// a quaternion in float32 can, or if a is flat.
func (a Affine) To(b Affine) Affine {
	var inverse Affine
	volume := Dot(Cross(a[0], a[1]), a[2])
	for i := range 3 {
		row := Scale(Cross(a[(i+1)%3], a[(i+2)%3]), 1/volume)
		inverse[0][i], inverse[1][i], inverse[2][i], inverse[3][i] = row[0], row[1], row[2], -Dot(row, a[3])
	}
	if m := b.Of(inverse); !a.Near(b) && Finite(Length(m[0])+Length(m[1])+Length(m[2])+Length(m[3])) {
		return m
	}
	return Affine{}
}

// Near reports whether two affines agree as nearly as NIfTI-1 can store them.
func (a Affine) Near(b Affine) bool {
	for j := range 3 {
		if !(Length(Add(a[j], -1, b[j])) <= 3e-5*Length(a[j])) {
			return false
		}
	}
	return Length(Add(a[3], -1, b[3])) <= 1e-6*(Length(a[3])+Length(a[0]))
}

// Scaled returns a with its lengths multiplied by s.
func (a Affine) Scaled(s float64) Affine {
	for j := range a {
		a[j] = Scale(a[j], s)
	}
	return a
}

// Flipped converts between the world frames RAS and LPS.
func (a Affine) Flipped() Affine {
	for j := range a {
		a[j] = FlipXY(a[j])
	}
	return a
}

// Shear returns the largest cosine between two of the steps.
func (a Affine) Shear() float64 {
	x, y, z := Unit(a[0]), Unit(a[1]), Unit(a[2])
	return max(math.Abs(Dot(x, y)), math.Abs(Dot(y, z)), math.Abs(Dot(x, z)))
}

// Squared returns a with its steps at right angles. It keeps their lengths, and the plane of the first slice.
func (a Affine) Squared() Affine {
	x := Unit(a[0])
	y := Unit(Add(a[1], -Dot(a[1], x), x))
	z := Cross(x, y)
	return Affine{a[0], Scale(y, Length(a[1])), Scale(z, math.Copysign(Length(a[2]), Dot(z, a[2]))), a[3]}
}
