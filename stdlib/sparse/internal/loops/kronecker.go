package loops

import (
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/sparse/internal/avx2"
)

// Factors is the memory of a sparse.Kronecker, whose Pattern describes it. Its blocks have the size 2 or 4.
// Its indices are trusted to be in range.
type Factors struct {
	Size                       int
	Rows, Runs, Kinds, Columns []int32
	Weights, Blocks            []float64
}

// Multiply sets the block rows from lo up to hi of y to those of the product with x, and returns their part of y·x.
func (f *Factors) Multiply(y, x []float64, lo, hi int) float64 {
	var dots [4]float64
	size := f.Size
	if simd.UseAVX2 && lo < hi {
		_, _, _ = y[hi*size-1], x[(len(f.Rows)-1)*size-1], f.Rows[hi]
		multiply := avx2.Kronecker4
		if size == 2 {
			multiply = avx2.Kronecker2
		}
		return multiply(&y[lo*size], &x[lo*size], &x[0], &f.Rows[lo], &f.Runs[0], &f.Kinds[0], &f.Columns[0], &f.Weights[0], &f.Blocks[0], hi-lo)
	}
	for row := lo; row < hi; row++ {
		var total [4]float64
		for run := f.Rows[row]; run < f.Rows[row+1]; run++ {
			d := f.Blocks[int(f.Kinds[run])*(size+size*size):]
			var v [4]float64
			for i := 0; i < size; i += 2 {
				var u0, u1, v0, v1 float64
				for e := int(f.Runs[run]); e < int(f.Runs[run+1]); e++ {
					s, m, pair := f.Weights[2*e], f.Weights[2*e+1], x[int(f.Columns[e])*size+i:][:2]
					u0, u1, v0, v1 = u0+simd.Mul(s, pair[0]), u1+simd.Mul(s, pair[1]), v0+simd.Mul(m, pair[0]), v1+simd.Mul(m, pair[1])
				}
				total[i], total[i+1], v[i], v[i+1] = total[i]+simd.Mul(d[i], u0), total[i+1]+simd.Mul(d[i+1], u1), v0, v1
			}
			addSymmetric(total[:size], d[size:], v[:size])
		}
		for i, sum := range total[:size] {
			y[row*size+i] = sum
			dots[i] += simd.Mul(sum, x[row*size+i])
		}
	}
	return across(dots)
}

// addSymmetric adds to sums the product of a symmetric block and v.
func addSymmetric(sums, block, v []float64) {
	for j, factor := range v {
		for i, c := range block[j*len(v):][:len(sums)] {
			sums[i] += simd.Mul(c, factor)
		}
	}
}

func across(v [4]float64) float64 { return (v[0] + v[2]) + (v[1] + v[3]) }

// Descend is a step of conjugate gradients: x += step d, r -= step q and z = M r. It returns r·z and r·r.
// M is the symmetric blocks in inverse, whose size is 2 or 4.
func Descend(x, r, z, d, q, inverse []float64, size int, step float64) (rz, rr float64) {
	if n := len(x); simd.UseAVX2 && n > 0 {
		_, _, _, _, _ = r[n-1], z[n-1], d[n-1], q[n-1], inverse[n*size-1]
		descend := avx2.Descend4
		if size == 2 {
			descend = avx2.Descend2
		}
		return descend(&x[0], &r[0], &z[0], &d[0], &q[0], &inverse[0], step, n)
	}
	var a, b [4]float64
	for first := 0; first < len(x); first += size {
		for i := first; i < first+size; i++ {
			x[i], r[i], z[i] = x[i]+simd.Mul(step, d[i]), r[i]-simd.Mul(step, q[i]), 0
		}
		addSymmetric(z[first:][:size], inverse[first*size:], r[first:][:size])
		for i, v := range r[first:][:size] {
			a[i], b[i] = a[i]+simd.Mul(v, z[first+i]), b[i]+simd.Mul(v, v)
		}
	}
	return across(a), across(b)
}

// Turn sets p to z + beta p.
func Turn(p, z []float64, beta float64) {
	whole := 0
	if z = z[:len(p)]; simd.UseAVX2 && len(p) >= 4 {
		whole = len(p) &^ 3
		avx2.Turn(&p[0], &z[0], beta, whole)
	}
	for i := whole; i < len(p); i++ {
		p[i] = z[i] + simd.Mul(beta, p[i])
	}
}
