package dense

import (
	"math"
	"strconv"
	"strings"
)

// Scale returns s times v.
func Scale(v [3]float64, s float64) [3]float64 { return [3]float64{v[0] * s, v[1] * s, v[2] * s} }

// Add returns a + s b.
func Add(a [3]float64, s float64, b [3]float64) [3]float64 {
	return [3]float64{a[0] + s*b[0], a[1] + s*b[1], a[2] + s*b[2]}
}

// Dot returns the scalar product.
func Dot(a, b [3]float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Cross returns the vector product.
func Cross(a, b [3]float64) [3]float64 {
	return [3]float64{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// Length returns the length of v.
func Length(v [3]float64) float64 { return math.Sqrt(Dot(v, v)) }

// Unit returns v at length 1, or zero for zero.
func Unit(v [3]float64) [3]float64 {
	if length := Length(v); length > 0 {
		return [3]float64{v[0] / length, v[1] / length, v[2] / length}
	}
	return [3]float64{}
}

// FlipXY converts between the world frames RAS and LPS.
func FlipXY(v [3]float64) [3]float64 { return [3]float64{0 - v[0], 0 - v[1], v[2]} }

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return x-x == 0 }

// Tidy rounds away the last bits that arithmetic on a decimal number leaves.
func Tidy(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64)
	return x + 0
}

// Decimal returns the shortest decimal number that rounds to x: 0.1, not 0.10000000149.
func Decimal(x float32) float64 {
	y, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'g', -1, 32), 64)
	return y
}

// Join writes numbers for a text header.
func Join[T int | float64](numbers []T, separator string) string {
	words := make([]string, len(numbers))
	for i, x := range numbers {
		if float64(x) == math.Trunc(float64(x)) && math.Abs(float64(x)) < 1e18 {
			words[i] = strconv.Itoa(int(x))
		} else {
			words[i] = strconv.FormatFloat(Tidy(float64(x)), 'g', -1, 64)
		}
	}
	return strings.Join(words, separator)
}
