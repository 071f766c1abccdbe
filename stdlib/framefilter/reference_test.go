package framefilter_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func same[T comparable](t *testing.T, name string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s differ:\n got %v\nwant %v", name, got[:min(len(got), 64)], want[:min(len(want), 64)])
	}
}

func useDevice(t *testing.T, d *gpu.Device) {
	old := gpu.Default()
	gpu.SetDefault(d)
	t.Cleanup(func() { gpu.SetDefault(old) })
}

// A plane is a picture for the plain loops that the package is compared with.
type plane struct {
	height, width int
	values        []float64
}

func draw(height, width int, value func(y, x int) float64) plane {
	p := plane{height, width, make([]float64, height*width)}
	for i := range p.values {
		p.values[i] = value(i/width, i%width)
	}
	return p
}

func planeOf(a *gpu.Array) plane { return plane{a.Shape()[0], a.Shape()[1], a.Float64s()} }

func (p plane) on(d *gpu.Device) *gpu.Array {
	return d.FromSlice(p.values, p.height, p.width).As(gpu.Uint8)
}

func (p plane) redraw(value func(y, x int) float64) plane { return draw(p.height, p.width, value) }

// repeated and zeroed are the two kinds of border.
func (p plane) repeated(y, x int) float64 {
	return p.values[min(max(y, 0), p.height-1)*p.width+min(max(x, 0), p.width-1)]
}

func (p plane) zeroed(y, x int) float64 {
	return p.repeated(y, x) * one(y >= 0 && y < p.height && x >= 0 && x < p.width)
}

func (p plane) sum() (sum float64) {
	for _, v := range p.values {
		sum += v
	}
	return sum
}

func one(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

func greyOf(rgb *gpu.Array) plane {
	c, width := rgb.Ints(), rgb.Shape()[1]
	return draw(rgb.Shape()[0], width, func(y, x int) float64 {
		i := 3 * (y*width + x)
		return float64((299*c[i] + 587*c[i+1] + 114*c[i+2] + 500) / 1000)
	})
}

func (p plane) sobel(y, x int) (gx, gy float64) {
	for i, weight := range []float64{1, 2, 1} {
		gx += weight * (p.repeated(y+i-1, x+1) - p.repeated(y+i-1, x-1))
		gy += weight * (p.repeated(y+1, x+i-1) - p.repeated(y-1, x+i-1))
	}
	return gx, gy
}

func (p plane) edges(threshold float64) plane {
	return p.redraw(func(y, x int) float64 { return one(math.Hypot(p.sobel(y, x))/255 > threshold) })
}

func (p plane) connectivity() plane {
	return p.redraw(func(y, x int) float64 {
		return p.zeroed(y, x) * (p.zeroed(y, x+1) + p.zeroed(y+1, x) + 2*p.zeroed(y+1, x-1) + 2*p.zeroed(y+1, x+1))
	})
}

func (p plane) blockSums(m int) plane {
	return draw(p.height/m, p.width/m, func(row, column int) float64 {
		return draw(m, m, func(y, x int) float64 { return p.zeroed(p.height%m/2+row*m+y, p.width%m/2+column*m+x) }).sum()
	})
}

func (p plane) times(q plane) plane {
	return p.redraw(func(y, x int) float64 { return p.zeroed(y, x) * q.zeroed(y, x) })
}

// inner returns where the 17x17 window lies wholly in a mask.
func (p plane) inner() plane {
	eroded := planeOf(ndimage.Erode(p.on(gpu.CPU()), ndimage.Box(17, 17)))
	return p.redraw(func(y, x int) float64 {
		return eroded.zeroed(y, x) * one(y >= 8 && x >= 8 && y < p.height-8 && x < p.width-8)
	})
}

// scaledAndTurned resamples the columns with a triangle that widens when it shrinks, and transposes.
func (p plane) scaledAndTurned(height int) plane {
	ratio := float64(p.height) / float64(height)
	return draw(p.width, height, func(x, y int) float64 {
		var sum, total float64
		for i := range p.height {
			weight := max(0, 1-math.Abs(float64(i)+0.5-(float64(y)+0.5)*ratio)/max(ratio, 1))
			sum, total = sum+weight*p.repeated(i, x), total+weight
		}
		return sum / total
	})
}

func (p plane) canny() plane {
	for range 2 {
		from := p
		p = draw(p.width, p.height, func(x, y int) float64 {
			var sum, total float64
			for i := -3; i <= 3; i++ {
				weight := math.Exp(-float64(i*i) / 2)
				sum, total = sum+weight*from.repeated(y+i, x), total+weight
			}
			return sum / total
		})
	}
	length := p.redraw(func(y, x int) float64 { return math.Hypot(p.sobel(y, x)) })
	return p.redraw(func(y, x int) float64 {
		gx, gy := p.sobel(y, x)
		step := [][2]int{{0, 1}, {1, 1}, {1, 0}, {1, -1}}[int(math.Round(math.Atan2(gy, gx)/(math.Pi/4)))&3]
		here := length.zeroed(y, x)
		return one(here > 10 && here > length.zeroed(y+step[0], x+step[1]) && here >= length.zeroed(y-step[0], x-step[1]))
	})
}

func (p plane) isolated() plane {
	return p.redraw(func(y, x int) float64 {
		return p.zeroed(y, x) * one(draw(3, 3, func(i, j int) float64 { return p.zeroed(y+i-1, x+j-1) }).sum() == 1)
	})
}

// speckled returns colour frames whose noise grows from left to right, so that some blocks pass and some fail.
func speckled(d *gpu.Device, seed, count, height, width int) *gpu.Array {
	random, pixels := rand.New(rand.NewPCG(uint64(seed), 7)), make([]uint8, count*height*width*3)
	for i := range pixels {
		pixels[i] = uint8(min(max(128+random.NormFloat64()*(4+50*float64(i/3%width)/float64(width)), 0), 255))
	}
	return d.FromSlice(pixels, count, height, width, 3)
}

// disc returns a round field of one level on black.
func disc(height, width, radius int, level float64) plane {
	return draw(height, width, func(y, x int) float64 {
		return level * one((x-width/2)*(x-width/2)+(y-height/2)*(y-height/2) <= radius*radius)
	})
}
