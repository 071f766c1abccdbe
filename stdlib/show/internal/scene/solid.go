package scene

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// Density is the optical depth of the highest level over the scene's radius.
const Density = 80

// SurfaceColor is the colour of an isosurface.
var SurfaceColor = color.RGBA{0xf0, 0xe2, 0xc8, 0xff}

// A Solid is a volume of levels from 0 to 255. Its axes run down z, along y and along x.
type Solid struct {
	View
	Levels    []uint8
	Shape     [3]int
	Ramp      *paint.Ramp
	Threshold float64 // from 0 to 1; what lies below is clear
	Surface   bool    // what lies above is opaque
}

// Shrunk returns the solid with a shape no larger than its own. Each voxel is the mean of what it covers,
// since picking voxels would break up thin parts.
func (s Solid) Shrunk(shape [3]int) Solid {
	for axis, n := range shape {
		from, inner := s.Shape[axis], 1
		if n == from {
			continue
		}
		for _, length := range s.Shape[axis+1:] {
			inner *= length
		}
		levels := make([]uint8, len(s.Levels)/from*n)
		parallel.For(len(levels)/inner, 1+(1<<14)/inner, func(lo, hi int) {
			sums := make([]int, inner)
			for line := lo; line < hi; line++ {
				// In units of 1/n of an old voxel, the new one runs from start to end.
				start := line % n * from
				for end, j := start+from, start/n; j*n < end; j++ {
					weight := min(end, (j+1)*n) - max(start, j*n)
					for k, level := range s.Levels[(line/n*from+j)*inner:][:inner] {
						sums[k] += weight * int(level)
					}
				}
				for k, sum := range sums {
					levels[line*inner+k], sums[k] = uint8((sum+from/2)/from), 0
				}
			}
		})
		s.Levels, s.Shape[axis] = levels, n
	}
	return s
}

// Voxel returns the sides of a voxel along x, y and z.
func (s Solid) Voxel() (sides [3]float64) {
	for k := range sides {
		sides[k] = 2 * s.Half[k] / float64(s.Shape[2-k])
	}
	return sides
}

// Stride returns the distance between the samples of a ray.
func (s Solid) Stride() float64 {
	const fewest, most = 128, 600 // across the scene
	v := s.Voxel()
	return min(max(0.7*min(v[0], v[1], v[2]), 2.0/most), 2.0/fewest)
}

// at returns the level at a point, from 0 to 1, interpolated between voxels.
func (s *Solid) at(p r3.Vec) float64 {
	place := func(x float64, n, stride int) (offset, step int, weight float64) {
		x = min(max((0.5+0.5*x)*float64(n)-0.5, 0), float64(n-1))
		i := int(x)
		return i * stride, min(1, n-1-i) * stride, x - float64(i)
	}
	x, dx, u := place(p.X/s.Half[0], s.Shape[2], 1)
	y, dy, v := place(p.Y/s.Half[1], s.Shape[1], s.Shape[2])
	z, dz, w := place(-p.Z/s.Half[2], s.Shape[0], s.Shape[1]*s.Shape[2])
	line := func(i int) float64 { return (1-u)*float64(s.Levels[i]) + u*float64(s.Levels[i+dx]) }
	i := x + y + z
	return ((1-w)*((1-v)*line(i)+v*line(i+dy)) + w*((1-v)*line(i+dz)+v*line(i+dz+dy))) / 255
}

func (s *Solid) slope(p r3.Vec, voxel [3]float64) r3.Vec {
	var slope [3]float64
	for k, side := range voxel {
		var d [3]float64
		d[k] = side
		slope[k] = (s.at(r3.Add(p, vec(d))) - s.at(r3.Sub(p, vec(d)))) / side
	}
	return vec(slope)
}

// Cast returns the picture of the solid, smaller than a mesh's since each pixel costs a ray. It makes no cut.
func (s Solid) Cast() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, Width*2/3, Height*2/3))
	size, k := picture.Rect.Size(), s.camera()
	pixel := 2 / s.Zoom / float64(size.Y)
	parallel.For(size.Y, 4, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			for x := range size.X {
				across, down := float64(2*x+1-size.X)/2*pixel, float64(2*y+1-size.Y)/2*pixel
				set(picture, x, y, s.trace(k, r3.Sub(r3.Scale(across, k.right), r3.Scale(down, k.up))))
			}
		}
	})
	return picture
}

// enter returns where a ray enters and leaves the box, and the normal of the face that it enters by.
func (s *Solid) enter(origin, ray r3.Vec) (first, last float64, face r3.Vec) {
	first, last = math.Inf(-1), math.Inf(1)
	for axis, half := range s.Half {
		o, d := array(origin)[axis], array(ray)[axis]
		a, b := (-half-o)/d, (half-o)/d
		if last = min(last, max(a, b)); min(a, b) > first {
			var normal [3]float64
			normal[axis] = 1
			first, face = min(a, b), vec(normal)
		}
	}
	return first, last, face
}

func (s *Solid) trace(k camera, origin r3.Vec) (sum r3.Vec) {
	first, last, face := s.enter(origin, k.forward)
	stride, voxel := s.Stride(), s.Voxel()
	clearness, before := 1.0, -1.0
	for t := first; t < last && clearness > 0.02; t += stride {
		p := r3.Add(origin, r3.Scale(t, k.forward))
		level := s.at(p)
		switch {
		case level <= s.Threshold:
		case s.Surface && before < 0:
			return shade(s.Ramp.At(level), k.lit(face))
		case s.Surface:
			crossing := r3.Sub(p, r3.Scale(stride*(level-s.Threshold)/(level-before), k.forward))
			return shade(SurfaceColor, k.lit(s.slope(crossing, voxel)))
		default:
			excess := (level - s.Threshold) / (1 - s.Threshold)
			opacity := 1 - math.Exp(-Density*stride*excess*excess*excess*excess)
			brightness := 0.8
			if math.Abs(level-before) > 0.01 && clearness*opacity > 0.002 { // a slope costs six samples
				slope := s.slope(p, voxel)
				edge := min(1, 8*stride*r3.Norm(slope)) // where there is no edge there is no surface to light
				brightness = 0.8*(1-edge) + edge*k.lit(slope)
			}
			sum = r3.Add(sum, shade(s.Ramp.At(level), clearness*opacity*brightness))
			clearness *= 1 - opacity
		}
		before = level
	}
	return r3.Add(sum, shade(Background, clearness))
}
