package ultrasound

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound/internal/loops"
)

type cpuKernels struct {
	Setup
	pixels []loops.Pixel
	fronts []front
}

func (cpuKernels) free() {}

// elements returns the array in blocks, for traces of so many samples.
func (k cpuKernels) elements(samples int) []loops.Elements {
	blocks := make([]loops.Elements, numeric.CeilDiv(k.Elements, loops.Block))
	for i := range len(blocks) * loops.Block {
		b, lane := &blocks[i/loops.Block], i%loops.Block
		if b.Number[lane] = float32(math.Inf(1)); i < k.Elements {
			x, z, _ := k.element(i)
			b.X[lane], b.Z[lane], b.Number[lane], b.Row[lane] = float32(x), float32(z), float32(i), int32(i*samples)
		}
	}
	return blocks
}

// tilePixels neighbours take each wave in turn, since they read nearly the same samples.
const tilePixels = 16

// A tile is one goroutine's work on neighbouring pixels.
type tile struct {
	cpuKernels
	elements              []loops.Elements
	iq                    []float32
	samples, group, count int // of a trace; the frames of a group, and the groups

	paths []loops.Paths
	taps  []loops.Taps
	sums  []float32 // by pixel and group: the real and the imaginary parts times the weights' real part, then times the other
}

func (k cpuKernels) sum(images, iq *gpu.Array, firstWave, waves int) {
	frames, samples, group := images.Shape()[0], iq.Shape()[1], iq.Shape()[3]
	k.fronts = k.fronts[firstWave:][:waves]
	shared := tile{cpuKernels: k, elements: k.elements(samples), iq: raw.Slice[float32](iq), samples: samples, group: group, count: numeric.CeilDiv(frames, group)}
	out, tiles := numeric.Cast[float32](raw.Slice[complex64](images)), make([]tile, parallel.Workers())
	parallel.ForWorker(len(k.pixels), 32*tilePixels, func(worker, lo, hi int) {
		t := &tiles[worker]
		if t.sums == nil {
			*t = shared
			t.paths, t.taps = make([]loops.Paths, tilePixels*len(t.elements)), make([]loops.Taps, len(t.elements))
			t.sums = make([]float32, tilePixels*t.count*4*group)
		}
		for first := lo; first < hi; first += tilePixels {
			pixels := k.pixels[first:min(first+tilePixels, hi)]
			t.sum(pixels)
			for frame := range frames {
				row, sums := out[2*(frame*len(k.pixels)+first):][:2*len(pixels)], t.sums[frame/group*4*group+frame%group:]
				for i := range pixels {
					own := sums[i*t.count*4*group:]
					re, im := own[0]-own[3*group], own[group]+own[2*group]
					if firstWave > 0 {
						re, im = re+row[2*i], im+row[2*i+1]
					}
					row[2*i], row[2*i+1] = re, im
				}
			}
		}
	})
}

func (t *tile) sum(pixels []loops.Pixel) {
	var paths [tilePixels][]loops.Paths
	var elements [tilePixels][]loops.Elements
	cycles, rate, start := float32(1/t.Wavelength()), float32(t.SamplingRate/t.speed()), float32(-t.Start*t.SamplingRate)
	for i := range pixels {
		p := &pixels[i]
		if first, last := max(0, p.Centre-p.Edge+1), min(float32(t.Elements-1), p.Centre+p.Edge); p.Edge > 0 && last >= 0 && int(first) <= int(last) {
			elements[i] = t.elements[int(first)/loops.Block : int(last)/loops.Block+1]
			paths[i] = t.paths[i*len(t.elements):][:len(elements[i])]
			loops.Receive(paths[i], elements[i], p, cycles)
		}
	}
	clear(t.sums)
	width, size := 4*t.group, t.Elements*t.samples*2*t.group
	for w := range t.fronts {
		for i := range pixels {
			p := &pixels[i]
			length, weight := t.fronts[w].path(p.X, p.Z)
			if weight == 0 || paths[i] == nil {
				continue
			}
			re, im := loops.Turn((length - 2*p.Z) * cycles)
			taps := t.taps[:len(paths[i])]
			loops.Locate(taps, paths[i], elements[i], &loops.Wave{
				Start: length*rate + start, Rate: rate, Last: float32(t.samples - 1), Re: re * weight * p.Gain, Im: im * weight * p.Gain,
			})
			for g := range t.count {
				loops.Sum(t.sums[(i*t.count+g)*width:][:width], t.iq[(g*len(t.fronts)+w)*size:][:size], taps)
			}
		}
	}
}
