package phantom

import (
	"cmp"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// MouseOptions are the settings of [Mouse].
type MouseOptions struct {
	Spacing float64 // the side of a voxel in mm, from 0.05 to 2; 0.25 by default
}

// Mouse returns the uint8 labels of a mouse-like trunk, made of ellipsoids, on the default device.
//
// Label 0 is outside; 1 is muscle, 2 liver, 3 lung, 4 heart, 5 kidney and 6 stomach. The trunk is about 24 mm wide and
// 19 mm deep, and runs along z from the hips at 0 to the neck at 44 mm. The middle of the liver is at (-2.5, -1.5, 22).
func Mouse(o MouseOptions) *volume.Volume {
	voxel := cmp.Or(o.Spacing, 0.25)
	if !(voxel >= 0.05 && voxel <= 2) {
		raw.Failf("phantom: want voxels of 0.05 to 2 mm, have %g", voxel)
	}
	nz, ny, nx := int(math.Ceil(46/voxel)), int(math.Ceil(22/voxel)), int(math.Ceil(26/voxel))
	origin := [3]float64{-voxel * float64(nx-1) / 2, -voxel * float64(ny-1) / 2, 22 - voxel*float64(nz-1)/2}
	labels := raw.Empty(gpu.CPU(), gpu.Uint8, nz, ny, nx)
	defer labels.Free()
	label := raw.Slice[uint8](labels)
	parallel.For(nz*ny, ny, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			for x := range nx {
				label[row*nx+x] = mouseTissue(origin[0]+voxel*float64(x), origin[1]+voxel*float64(row%ny), origin[2]+voxel*float64(row/ny))
			}
		}
	})
	v := volume.New(labels.To(gpu.Default()))
	v.Spacing, v.Origin = []float64{voxel, voxel, voxel}, origin
	return v
}

// mouseTissue returns the label at a point, in mm.
func mouseTissue(x, y, z float64) uint8 {
	within := func(a, b, c float64) bool { return a*a+b*b+c*c < 1 }
	along, girth := (z-22)/22, 1-0.12*(z-22)/22
	switch {
	case !within(x/(12*girth), y/(9.5*girth), along*along*along):
		return 0
	case within((x-0.5)/2.8, (y+3)/2.8, (z-31.5)/3.5):
		return 4
	case within((x-5.5)/3.5, (y-1)/3.5, (z-19)/4.5):
		return 6
	case within((x+2.5)/7, (y+1.5)/5.5, (z-22)/5):
		return 2
	case within((math.Abs(x)-4.2)/3.4, (y-1.5)/4.2, (z-32)/5.5):
		return 3
	case within((math.Abs(x)-5)/2.6, (y-4)/2.4, (z-10.5)/4.2):
		return 5
	}
	return 1
}
