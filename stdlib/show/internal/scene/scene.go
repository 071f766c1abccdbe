// Package scene draws volumes and meshes in 3D on the CPU, for the still picture of a view.
// The viewer's scripts draw the same with WebGL.
//
// Data are centred in the unit sphere. The projection is parallel, z is up, and with no turn the view is along y.
package scene

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// The size of a still picture.
const (
	Width  = 640
	Height = 480
)

// Background is the colour behind a scene.
var Background = color.RGBA{0x14, 0x17, 0x1b, 0xff}

// A View says from where a scene is seen.
type View struct {
	Yaw, Pitch float64
	Zoom       float64    // at 1, half the height of the picture is 1
	Half       [3]float64 // the half sides of the data's box
	Cut        int        // the axis across which the near half is cut away, or -1
}

// NewView returns a view of a box with the given sides, from the front and a little above, or facing the cut.
// It also returns the length that becomes 1.
func NewView(sides [3]float64, cut int) (v View, radius float64) {
	v = View{Yaw: 0.45, Pitch: 0.25, Cut: cut}
	switch cut {
	case 0:
		v.Yaw = 1.15
	case 2:
		v.Pitch = 1
	}
	if cut != 0 && cut != 1 && sides[1] > 1.5*max(sides[0], sides[2]) { // long things lie across the view
		v.Yaw, v.Pitch = 1.25, max(v.Pitch, 0.5)
	}
	if radius = math.Hypot(sides[0], math.Hypot(sides[1], sides[2])) / 2; radius == 0 {
		radius = 1
	}
	for k, side := range sides {
		v.Half[k] = side / 2 / radius
	}
	x, y, z := v.Half[0], v.Half[1], v.Half[2]
	v.Fit([]r3.Vec{{X: x, Y: y, Z: z}, {X: -x, Y: y, Z: z}, {X: x, Y: -y, Z: z}, {X: -x, Y: -y, Z: z}})
	return v, radius
}

func vec(a [3]float64) r3.Vec { return r3.Vec{X: a[0], Y: a[1], Z: a[2]} }

func array(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }

// A camera is a view's directions.
type camera struct {
	right, up, forward, light r3.Vec
	plane                     r3.Vec // the normal of the cut, towards what is cut away; zero for none
}

func (v View) camera() camera {
	s, c := math.Sincos(v.Yaw)
	sp, cp := math.Sincos(v.Pitch)
	k := camera{right: r3.Vec{X: c, Y: s}, up: r3.Vec{X: -s * sp, Y: c * sp, Z: cp}, forward: r3.Vec{X: -s * cp, Y: c * cp, Z: -sp}}
	k.light = r3.Unit(r3.Sub(r3.Add(r3.Scale(0.3, k.right), r3.Scale(0.4, k.up)), k.forward))
	if v.Cut >= 0 {
		var normal [3]float64
		normal[v.Cut] = -math.Copysign(1, array(k.forward)[v.Cut])
		k.plane = vec(normal)
	}
	return k
}

// Fit sets the zoom at which points, and their opposites, just fit the picture.
func (v *View) Fit(points []r3.Vec) {
	k, reach := v.camera(), 0.25
	for _, p := range points {
		reach = max(reach, math.Abs(r3.Dot(p, k.up)), math.Abs(r3.Dot(p, k.right))*Height/Width)
	}
	v.Zoom = 0.95 / reach
}

// lit returns the brightness of a surface with the given normal, which need not have unit length.
func (k camera) lit(normal r3.Vec) float64 {
	return 0.35 + 0.65*math.Abs(r3.Dot(normal, k.light))/max(r3.Norm(normal), 1e-20)
}

// Intensities returns a colour's red, green and blue, from 0 to 1.
func Intensities(c color.RGBA) [3]float64 {
	return [3]float64{float64(c.R) / 255, float64(c.G) / 255, float64(c.B) / 255}
}

func shade(c color.RGBA, brightness float64) r3.Vec { return r3.Scale(brightness, vec(Intensities(c))) }

func set(picture *image.RGBA, x, y int, c r3.Vec) {
	level := func(x float64) uint8 { return uint8(255*min(x, 1) + 0.5) }
	picture.SetRGBA(x, y, color.RGBA{level(c.X), level(c.Y), level(c.Z), 0xff})
}
