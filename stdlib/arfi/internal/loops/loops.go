// Package loops holds speckle tracking's innermost loops on the CPU, by the rules of package simd. The last bits of
// their two forms differ.
package loops

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/stdlib/arfi/internal/avx2"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// The loops here are those of speckle tracking. Their two forms agree to rounding only.

// LagGroup is how many lags [LagSums] takes at a time.
const LagGroup = 40

func isSingle[T float32 | float64]() bool { return unsafe.Sizeof(T(0)) == 4 }

// address returns where values begin, after checking that there are n of them.
func address[T float32 | float64](values []T, n int) *byte {
	return (*byte)(unsafe.Pointer(&values[:n:len(values)][0]))
}

// LagSums fills rows of lags values, a multiple of [LagGroup]. Element k of row r is the real part of the sum of
// conj(a[n]) * b[n+k] over the r'th run of block values of n.
func LagSums[T float32 | float64](dst []T, a, b simd.Split[T], block, lags int) {
	rows := len(dst) / lags
	if simd.UseAVX2 && lags%LagGroup == 0 {
		loop, n := avx2.LagSums64, rows*block
		if isSingle[T]() {
			loop = avx2.LagSums32
		}
		loop(address(dst, rows*lags), address(a.Re, n), address(a.Im, n), address(b.Re, n+lags-1), address(b.Im, n+lags-1), block, lags, rows)
		return
	}
	clear(dst)
	for n := range rows * block {
		row := dst[n/block*lags:][:lags]
		x, y, re, im := a.Re[n], a.Im[n], b.Re[n:][:lags], b.Im[n:][:lags]
		for k := range row {
			row[k] += x*re[k] + y*im[k]
		}
	}
}

// ScaledSum sets dst[i] to scale[i] times the sum of src[i], src[i+pitch], ..., over so many terms.
// The length of dst is a multiple of [LagGroup].
func ScaledSum[T float32 | float64](dst, src, scale []T, pitch, terms int) {
	if n := len(dst); simd.UseAVX2 && n%LagGroup == 0 {
		loop := avx2.ScaledSum64
		if isSingle[T]() {
			loop = avx2.ScaledSum32
		}
		loop(address(dst, n), address(src, (terms-1)*pitch+n), address(scale, n), pitch, terms, n)
		return
	}
	for i := range dst {
		var sum T
		for k := range terms {
			sum += src[i+k*pitch]
		}
		dst[i] = sum * scale[i]
	}
}

// InverseRoots sets dst[i] to 1/√src[i].
func InverseRoots[T float32 | float64](dst, src []T) {
	switch n := len(dst); {
	case !simd.UseAVX2 || n < simd.Lanes:
		for i := range dst {
			dst[i] = 1 / T(math.Sqrt(float64(src[i])))
		}
	case isSingle[T]():
		avx2.InverseRoots32(address(dst, n), address(src, n), n)
	default:
		avx2.InverseRoots64(address(dst, n), address(src, n), n)
	}
}

// Peak returns the index of the first of the largest values. It passes over NaN, and gives 0 if none is above -∞.
func Peak[T float32 | float64](values []T) (index int) {
	best := T(math.Inf(-1))
	if n := len(values); simd.UseAVX2 && n >= simd.Lanes {
		floor := [simd.Lanes]T{best, best, best, best, best, best, best, best}
		if isSingle[T]() {
			return avx2.Peak32(address(values, n), address(floor[:], simd.Lanes), n)
		}
		return avx2.Peak64(address(values, n), address(floor[:], simd.Lanes), n)
	}
	for i, v := range values {
		if v > best {
			index, best = i, v
		}
	}
	return index
}

// LagProducts returns sums over i below n: the real and imaginary parts of conj(a[i]) * b[i+k] for k = 0, 1 and 2,
// then |a[i]|², then |b[i+1]|².
func LagProducts[T float32 | float64](a, b simd.Split[T], n int) (sums [8]T) {
	done := 0
	if simd.UseAVX2 && n >= simd.Lanes {
		done = n - n%simd.Lanes
		out, ar, ai, br, bi := address(sums[:], 8), address(a.Re, n), address(a.Im, n), address(b.Re, n+2), address(b.Im, n+2)
		if isSingle[T]() {
			avx2.LagProducts32(out, ar, ai, br, bi, done)
		} else {
			avx2.LagProducts64(out, ar, ai, br, bi, done)
		}
	}
	for i := done; i < n; i++ {
		x, y := a.Re[i], a.Im[i]
		for k := range 3 {
			re, im := b.Re[i+k], b.Im[i+k]
			sums[2*k] += x*re + y*im
			sums[2*k+1] += x*im - y*re
		}
		sums[6] += x*x + y*y
		sums[7] += b.Re[i+1]*b.Re[i+1] + b.Im[i+1]*b.Im[i+1]
	}
	return sums
}
