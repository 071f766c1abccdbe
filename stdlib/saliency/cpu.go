package saliency

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

type cpuKernels struct{}

const taskPixels = 1 << 14

var floats = raw.Slice[float32]

func (cpuKernels) opponents(out, frame *gpu.Array) {
	dst, src, n := floats(out), raw.Bytes(frame), frame.Len()/3
	parallel.For(n, taskPixels, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			r, g, b := int32(src[3*i]), int32(src[3*i+1]), int32(src[3*i+2])
			var scale float32
			if top := float32(max(r, g, b)); top >= 25.5 {
				scale = 1 / top
			}
			dst[i], dst[n+i], dst[2*n+i] = (0.299*float32(r)+0.587*float32(g)+0.114*float32(b))/255, float32(r-g)*scale, float32(b-min(r, g))*scale
		}
	})
}

func (cpuKernels) gabor(out, in, filters *gpu.Array) {
	dst, src, weights := plane.Of(out), plane.Of(in)[0], floats(filters)
	pitch := src.W + gaborSide - 1
	padded := make([]float32, (src.H+gaborSide-1)*pitch)
	for y := range src.H + gaborSide - 1 {
		for x := range pitch {
			padded[y*pitch+x] = src.At(y-gaborSide/2, x-gaborSide/2)
		}
	}
	offsets := numeric.Tabulate(gaborSide*gaborSide, func(i int) int { return i/gaborSide*pitch + i%gaborSide })
	plane.Rows(src.H, src.W, func(y int) {
		odd := make([]float32, src.W)
		for angle := range dst {
			row, pair := dst[angle].Row(y), weights[2*angle*len(offsets):]
			simd.WeightedSum(row, padded[y*pitch:], offsets, pair[:len(offsets)])
			simd.WeightedSum(odd, padded[y*pitch:], offsets, pair[len(offsets):][:len(offsets)])
			for x, even := range row {
				row[x] = float32(math.Sqrt(float64(even*even + odd[x]*odd[x])))
			}
		}
	})
}

func isPeak(p *plane.Plane, y, x int) bool {
	v := p.At(y, x)
	for k := range 9 {
		if p.At(y+k/3-1, x+k%3-1) > v {
			return false
		}
	}
	return true
}

func (cpuKernels) normalize(out, in, floors *gpu.Array) {
	dst, src := plane.Of(out), plane.Of(in)
	parallel.For(len(src), 1, func(c, _ int) {
		p := &src[c]
		low := slices.Min(p.Values)
		span, sum, count := slices.Max(p.Values)-low, 0.0, 0.0
		for y := range p.H {
			row, above, below := p.Row(y), p.Row(y-1), p.Row(y+1)
			for x, v := range row {
				if v-low > 0.1*span && v >= above[x] && v >= below[x] && isPeak(p, y, x) {
					sum, count = sum+float64((v-low)/span), count+1
				}
			}
		}
		lead := float32(1)
		if count > 1 {
			lead = float32(1 - (sum-1)/(count-1))
		}
		scale := lead * lead / max(span, floats(floors)[c])
		for i, v := range p.Values {
			dst[c].Values[i] = (v - low) * scale
		}
	})
}

func (cpuKernels) bins(bins, frame *gpu.Array) {
	dst, src := raw.Slice[int32](bins), raw.Bytes(frame)
	parallel.For(len(dst), taskPixels, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			p := src[3*i:][:3]
			dst[i] = int32(p[0]>>3)<<10 | int32(p[1]>>3)<<5 | int32(p[2]>>3)
		}
	})
}

func (cpuKernels) tally(sums, bins, weights *gpu.Array) {
	dst, ws := raw.Slice[int64](sums), floats(weights)
	for i, bin := range raw.Slice[int32](bins) {
		if ws[i] > 0 {
			dst[bin] += int64(ws[i] * 0x1p20)
		}
	}
}

func (cpuKernels) links(out, frame *gpu.Array, dy, dx int, l linkCosts) {
	dst, src, scale := raw.Slice[int32](out), raw.Bytes(frame), 1.0
	if dy != 0 && dx != 0 {
		scale = 1 / math.Sqrt2
	}
	cost := func(d float64) int32 {
		return int32((float64(l.least)+float64(l.most)*math.Exp(-float64(l.falloff)*d/(255*255)))*scale + 0.5)
	}
	// Most neighbours differ little.
	const tabled = 1 << 12
	var common []int32
	if l.colour {
		common = numeric.Tabulate(tabled, func(squares int) int32 { return cost(float64(squares) / 3) })
	}
	h, w := size(frame)
	plane.Rows(h, w, func(y int) {
		here, there := src[3*y*w:], src[3*min(y+dy, h-1)*w:]
		for x := range w {
			p, q := here[3*x:][:3], there[3*min(max(x+dx, 0), w-1):][:3]
			r, g, b := int(p[0])-int(q[0]), int(p[1])-int(q[1]), int(p[2])-int(q[2])
			switch squares, grey := r*r+g*g+b*b, float64(299*r+587*g+114*b)/1000; {
			case squares < len(common):
				dst[y*w+x] = common[squares]
			case l.colour:
				dst[y*w+x] = cost(float64(squares) / 3)
			default:
				dst[y*w+x] = cost(grey * grey)
			}
		}
	})
}

func (cpuKernels) shrink(out, frame *gpu.Array) {
	dst, src := raw.Bytes(out), raw.Bytes(frame)
	h, w := size(frame)
	outH, outW := size(out)
	parallel.For(outH, taskPixels/w, func(lo, hi int) {
		columns := make([]int, 3*w)
		for y := lo; y < hi; y++ {
			clear(columns)
			for j := y * h / outH; j*outH < (y+1)*h; j++ {
				share := min((j+1)*outH, (y+1)*h) - max(j*outH, y*h)
				for i, v := range src[3*j*w:][:3*w] {
					columns[i] += share * int(v)
				}
			}
			for x := range outW {
				r, g, b := h*w/2, h*w/2, h*w/2
				for k := x * w / outW; k*outW < (x+1)*w; k++ {
					share := min((k+1)*outW, (x+1)*w) - max(k*outW, x*w)
					r, g, b = r+share*columns[3*k], g+share*columns[3*k+1], b+share*columns[3*k+2]
				}
				p := dst[3*(y*outW+x):][:3]
				p[0], p[1], p[2] = byte(r/(h*w)), byte(g/(h*w)), byte(b/(h*w))
			}
		}
	})
}

func (cpuKernels) barrier(lowArray, highArray, valueArray *gpu.Array, down bool) {
	planes, h, w := plane.Size(valueArray)
	parallel.For(planes, 1, func(c, _ int) {
		lows, highs, values := floats(lowArray)[c*h*w:][:h*w], floats(highArray)[c*h*w:][:h*w], floats(valueArray)[c*h*w:][:h*w]
		// extend lets n pixels, which lie a step apart, take the paths of the pixels that lie an offset away.
		extend := func(at, n, step, offset int) {
			for ; n > 0; n, at = n-1, at+step {
				low, high, v := lows[at+offset], highs[at+offset], values[at]
				if v < low {
					low = v
				} else if v > high {
					high = v
				}
				if high-low < highs[at]-lows[at] {
					lows[at], highs[at] = low, high
				}
			}
		}
		if !down {
			for y := range h {
				extend(y*w+1, w-1, 1, -1)
				extend(y*w+w-2, w-1, -1, 1)
			}
			return
		}
		extend(w, (h-1)*w, 1, -w)
		extend((h-1)*w-1, (h-1)*w, -1, w)
	})
}

func (cpuKernels) vote(out, values, frame, likeness *gpu.Array, stride int) {
	dst, src, colours, weights := floats(out), floats(values), raw.Bytes(frame), floats(likeness)
	h, w := size(frame)
	apart := func(a, b byte) int {
		d := int(a) - int(b)
		return (d ^ d>>63) - d>>63
	}
	parallel.For(h, taskPixels/4/w, func(lo, hi int) {
		totals := make([]float32, w)
		for y := lo; y < hi; y++ {
			sums := dst[y*w:][:w]
			clear(sums)
			clear(totals)
			for k := range 25 {
				j, dx := y+(k/5-2)*stride, (k%5-2)*stride
				first, n := max(-dx, 0), w-max(dx, -dx)
				if j < 0 || j >= h || n <= 0 {
					continue
				}
				here, there, sums, totals := colours[3*(y*w+first):][:3*n], colours[3*(j*w+first+dx):][:3*n], sums[first:][:n], totals[first:][:n]
				for x, v := range src[j*w+first+dx:][:n] {
					p, q := here[3*x:3*x+3], there[3*x:3*x+3]
					weight := weights[apart(p[0], q[0])+apart(p[1], q[1])+apart(p[2], q[2])]
					sums[x] += weight * v
					totals[x] += weight
				}
			}
			for x := range sums {
				sums[x] /= totals[x]
			}
		}
	})
}
