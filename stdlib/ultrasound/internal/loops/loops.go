// Package loops holds the innermost loops of delay-and-sum on the CPU, by the rules of package simd.
// Their two forms agree to rounding only.
package loops

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound/internal/avx2"
)

// Block is the number of elements that the loops take at a time.
const Block = simd.Lanes

// Elements are a block of the array.
type Elements struct {
	X, Z   [Block]float32
	Number [Block]float32 // infinite for those that only fill the last block
	Row    [Block]int32   // of each one's first sample
}

// A Pixel is a place, and its aperture: an element's weight rises from 0 at Edge elements from Centre, over 1/Slope elements.
type Pixel struct{ X, Z, Centre, Edge, Slope, Gain float32 }

// Paths are those from a pixel to a block of elements: their lengths, and their weights turned by the carrier.
type Paths struct{ Length, Re, Im [Block]float32 }

// A Wave is what a transmission adds to each path. An echo is at the sample Start + Rate*Length, and counts between 0 and Last.
type Wave struct{ Start, Rate, Last, Re, Im float32 }

// Taps are where a block's echoes lie, Share of the way from Row to the next, and their weights.
type Taps struct {
	Row           [Block]int32
	Share, Re, Im [Block]float32
}

func address[T any](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// Turn returns the cosine and the sine of so many whole turns.
func Turn(turns float32) (re, im float32) {
	half := math.Pi * (turns - float32(math.RoundToEven(float64(turns))))
	x, s := half*half, sine(half)
	return 1 - 2*s*s, 2 * s * (1 - x*(1./2-x*(1./24-x*(1./720-x*(1./40320-x*(1./3628800))))))
}

// sine is right to 2e-7 up to a right angle.
func sine(angle float32) float32 {
	x := angle * angle
	return angle * (1 - x*(1./6-x*(1./120-x*(1./5040-x*(1./362880-x*(1./39916800))))))
}

// Receive sets the paths from a pixel to as many blocks of elements, of which there is at least one. The carrier has so many
// cycles in a unit of length.
func Receive(paths []Paths, elements []Elements, p *Pixel, cycles float32) {
	if elements = elements[:len(paths)]; simd.UseAVX2 {
		avx2.Receive(address(&paths[0]), address(&elements[0]), len(paths), address(p), cycles)
		return
	}
	for b := range paths {
		e, out := &elements[b], &paths[b]
		for k := range Block {
			dx, dz := p.X-e.X[k], p.Z-e.Z[k]
			out.Length[k] = float32(math.Sqrt(float64(dx*dx + dz*dz)))
			weight := sine(math.Pi / 2 * min(max((p.Edge-max(p.Centre-e.Number[k], e.Number[k]-p.Centre))*p.Slope, 0), 1))
			re, im := Turn(out.Length[k] * cycles)
			out.Re[k], out.Im[k] = weight*weight*re, weight*weight*im
		}
	}
}

// Locate sets the taps of a wave, for as many blocks as there are paths.
func Locate(taps []Taps, paths []Paths, elements []Elements, w *Wave) {
	if taps, elements = taps[:len(paths)], elements[:len(paths)]; simd.UseAVX2 {
		avx2.Locate(address(&taps[0]), address(&paths[0]), address(&elements[0]), len(paths), address(w))
		return
	}
	for b := range paths {
		p, out := &paths[b], &taps[b]
		*out = Taps{Row: elements[b].Row}
		for k := range Block {
			if at := simd.Mul(w.Rate, p.Length[k]) + w.Start; at > 0 && at < w.Last {
				out.Row[k], out.Share[k] = out.Row[k]+int32(at), at-float32(int32(at))
				out.Re[k], out.Im[k] = p.Re[k]*w.Re-p.Im[k]*w.Im, p.Re[k]*w.Im+p.Im[k]*w.Re
			}
		}
	}
}

// Sum interpolates rows of 8 or 32 samples at the taps. It adds them times Re to the first half of sums, and times Im to the second.
// The rows that the taps name, and the ones after them, must be there.
func Sum(sums, samples []float32, taps []Taps) {
	n := len(sums) / 2
	switch {
	case simd.UseAVX2 && n == 8:
		avx2.Sum8(address(&sums[0]), address(&samples[0]), address(&taps[0]), len(taps))
	case simd.UseAVX2 && n == 32:
		avx2.Sum32(address(&sums[0]), address(&samples[0]), address(&taps[0]), len(taps))
	default:
		byRe, byIm := sums[:n], sums[n:][:n]
		for b := range taps {
			for k, row := range taps[b].Row {
				early, late, share, re, im := samples[int(row)*n:][:n], samples[int(row+1)*n:][:n], taps[b].Share[k], taps[b].Re[k], taps[b].Im[k]
				for i, value := range early {
					value += share * (late[i] - value)
					byRe[i] += value * re
					byIm[i] += value * im
				}
			}
		}
	}
}
