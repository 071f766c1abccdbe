package ndimage

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

func (cpuKernels) binomial(out, a *gpu.Array, border Border, step int) {
	planes, h, w := plane.Size(a)
	_, outH, outW := plane.Size(out)
	in, values, inside := raw.Slice[float32](a), raw.Slice[float32](out), ir.Border(border).Inside
	parallel.For(planes*outH, taskElements/2/w, func(lo, hi int) {
		padded := make([]float32, w+4)
		for row := lo; row < hi; row++ {
			line := func(dy int) []float32 { return in[(row/outH*h+inside(row%outH*step+dy, h))*w:] }
			r0, r1, r2, r3, r4, sums := line(-2)[:w], line(-1)[:w], line(0)[:w], line(1)[:w], line(2)[:w], padded[2:][:w]
			for x := range sums {
				sums[x] = r0[x] + r4[x] + 4*(r1[x]+r3[x]) + 6*r2[x]
			}
			for _, x := range [4]int{-2, -1, w, w + 1} {
				padded[2+x] = sums[inside(x, w)]
			}
			for x, dst := 0, values[row*outW:][:outW]; x < outW; x++ {
				c := padded[x*step:][:5]
				dst[x] = (c[0] + c[4] + 4*(c[1]+c[3]) + 6*c[2]) / 256
			}
		}
	})
}

func (cpuKernels) rescale(out, a *gpu.Array, n [3]int, s *plane.Scaler) {
	const band = 64
	in, values, bands := raw.Bytes(a), raw.Bytes(out), (s.To.Y+band-1)/band
	parallel.For(n[0]*bands, 1, func(i, _ int) {
		var rows plane.ScaledRows
		made, picture := make([]byte, s.To.X+rows.Start(s)), i/bands
		for y := i % bands * band; y < min((i%bands+1)*band, s.To.Y); y++ {
			rows.Make(made, y, func(dst []byte, y int) { copy(dst, in[(picture*n[1]+y)*n[2]:]) })
			copy(values[(picture*s.To.Y+y)*s.To.X:], made[:s.To.X])
		}
	})
}
