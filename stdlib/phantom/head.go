package phantom

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// An ellipse adds a density. Lengths are in halves of the picture, with y upwards.
type ellipse struct{ density, a, b, x, y, degrees float64 }

var headEllipses = []ellipse{
	{1, 0.69, 0.92, 0, 0, 0}, {-0.8, 0.6624, 0.874, 0, -0.0184, 0},
	{-0.2, 0.11, 0.31, 0.22, 0, -18}, {-0.2, 0.16, 0.41, -0.22, 0, 18},
	{0.1, 0.21, 0.25, 0, 0.35, 0}, {0.1, 0.046, 0.046, 0, 0.1, 0}, {0.1, 0.046, 0.046, 0, -0.1, 0},
	{0.1, 0.046, 0.023, -0.08, -0.605, 0}, {0.1, 0.023, 0.023, 0, -0.605, 0}, {0.1, 0.023, 0.046, 0.06, -0.605, 0},
}

// Head returns the head of Shepp and Logan with its contrast raised, from 0 to 1, as a square float32 picture on the default
// device. Each pixel is the mean of 16 points within it. The size is from 1 to 4096.
func Head(size int) *gpu.Array {
	const fine = 4
	checkHead(size, 1)
	pixels := raw.Make[float32](size * size)
	place := func(i int) float64 { return float64(2*i+1)/float64(fine*size) - 1 }
	for _, e := range headEllipses {
		sin, cos := math.Sincos(e.degrees * math.Pi / 180)
		for i := range fine * size {
			for j := range fine * size {
				x, y := place(j)-e.x, -place(i)-e.y
				if u, v := (x*cos+y*sin)/e.a, (y*cos-x*sin)/e.b; u*u+v*v <= 1 {
					pixels[i/fine*size+j/fine] += float32(e.density / (fine * fine))
				}
			}
		}
	}
	for i, v := range pixels {
		pixels[i] = min(max(v, 0), 1)
	}
	return gpu.FromSlice(pixels, size, size)
}

// HeadSinogram returns the exact integrals of [Head] along parallel rays, in pixels, as float32 of shape (views, size).
// View k is at the angle θ = πk/views, and its detector i sees the line x cos θ + y sin θ = i - (size-1)/2, where x runs
// to the right and y upwards from the picture's centre. There are 1 to 16384 views.
func HeadSinogram(size, views int) *gpu.Array {
	checkHead(size, views)
	rays, half := raw.Make[float32](views*size), float64(size)/2
	for k := range views {
		angle := math.Pi * float64(k) / float64(views)
		for _, e := range headEllipses {
			sin, cos := math.Sincos(angle - e.degrees*math.Pi/180)
			reach, centre := math.Hypot(e.a*cos, e.b*sin), e.x*math.Cos(angle)+e.y*math.Sin(angle)
			for i := range size {
				s := ((float64(i)+0.5)/half - 1 - centre) / reach
				rays[k*size+i] += float32(half * e.density * 2 * e.a * e.b / reach * math.Sqrt(max(1-s*s, 0)))
			}
		}
	}
	return gpu.FromSlice(rays, views, size)
}

func checkHead(size, views int) {
	if size < 1 || size > 4096 || views < 1 || views > 16384 {
		raw.Failf("phantom: want a head of 1 to 4096 pixels a side, and 1 to 16384 views; have %d and %d", size, views)
	}
}
