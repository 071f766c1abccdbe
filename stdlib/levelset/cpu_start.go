package levelset

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// taskVoxels is what one goroutine takes at a time.
const taskVoxels = 1 << 16

func (k *cpuKernels) eachRow(body func(z, y int)) {
	parallel.For(k.n[0]*k.n[1], taskVoxels/k.n[2], func(lo, hi int) {
		for row := lo; row < hi; row++ {
			body(row/k.n[1], row%k.n[1])
		}
	})
}

func (k *cpuKernels) boxMean(out, image *gpu.Array) {
	dst, src, n := raw.Slice[uint8](out), raw.Slice[uint8](image), k.n[2]
	k.eachRow(func(z, y int) {
		r := k.row(z, y)
		of := func(row int) []uint8 { return src[r.Starts[row]:][:n] }
		a, b, c, d, e, f, g, h, i := of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7), of(8)
		column := func(x int) uint {
			return uint(a[x]) + uint(b[x]) + uint(c[x]) + uint(d[x]) + uint(e[x]) + uint(f[x]) + uint(g[x]) + uint(h[x]) + uint(i[x])
		}
		line, before, here := dst[r.Start():][:n], column(mirror(-1, n)), column(0)
		for x := 1; x < n; x++ {
			after := column(x)
			line[x-1], before, here = uint8((before+here+after+13)/27), here, after
		}
		line[n-1] = uint8((2*before + here + 13) / 27)
	})
}

func (k *cpuKernels) seeds(codes *gpu.Array, seed uint64) {
	const cell, radius = 8, 819 // in voxels, and in 1/256 of one
	dst := raw.Slice[uint8](codes)
	k.eachRow(func(z, y int) {
		row := dst[(z*k.n[1]+y)*k.n[2]:][:k.n[2]]
		z, y = z+k.origin[0], y+k.origin[1]
		first := (z/cell*((k.whole[1]+cell-1)/cell) + y/cell) * ((k.whole[2] + cell - 1) / cell)
		for column := range row {
			x, code := column+k.origin[2], uint8(0)
			for f := range k.fieldCount {
				bits, distance := numeric.SplitMix(seed, uint64(4*(first+x/cell)+f)), 0
				for i, at := range [3]int{x, y, z} {
					if d := at%cell*256 + 128 - 512 - int(bits>>(10*i)&1023); k.whole[2-i] > 1 {
						distance += d * d
					}
				}
				code |= bit(distance < radius*radius) << f
			}
			row[column] = code
		}
	})
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func (k *cpuKernels) lookUp(in *gpu.Array, table *[256]uint8) *gpu.Array {
	out := like(in)
	dst, src := raw.Slice[uint8](out), raw.Slice[uint8](in)
	parallel.For(len(dst), taskVoxels, func(lo, hi int) {
		for i, v := range src[lo:hi] {
			dst[lo+i] = table[v]
		}
	})
	return out
}

func (k *cpuKernels) totals(values, codes *gpu.Array, coarse float64) totals {
	if values.DType() == gpu.Uint8 {
		return total(raw.Slice[uint8](values), raw.Slice[uint8](codes), coarse)
	}
	return total(raw.Slice[float32](values), raw.Slice[uint8](codes), coarse)
}

func total[T uint8 | float32](values []T, codes []uint8, coarse float64) (t totals) {
	parts := make([]totals, (len(codes)+taskVoxels-1)/taskVoxels)
	parallel.For(len(codes), taskVoxels, func(lo, hi int) {
		// Codes come in runs, whose sums can stay in a register.
		for part := &parts[lo/taskVoxels]; lo < hi; {
			code, first, sum := codes[lo], lo, 0.0
			for ; lo < hi && codes[lo] == code; lo++ {
				sum += (float64(values[lo]) + coarse) - coarse
			}
			if code < maxClasses {
				part.counts[code] += lo - first
				part.sums[code] += sum
			}
		}
	})
	for _, part := range parts {
		t.add(&part)
	}
	return t
}
