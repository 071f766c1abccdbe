package framefilter

import (
	"fmt"
	"image"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// Gray returns a frame's uint8 grey levels: (299 R + 587 G + 114 B) / 1000, rounded.
func Gray(frame *gpu.Array) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	b := frameOf(&temp, frame)
	return greyOf(kernelsFor(frame.Device()), b, newPlan(b.size, 0, 1))
}

func greyOf(k kernels, b batch, p *plan) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	return temp.Keep(temp.Keep(k.grey(b, p)).Index(0, 0)).Slice(1, 0, p.work.X).Compute()
}

// FindField returns a frame's field of view as a uint8 mask: the largest 4-connected part that has a channel above 20,
// with its holes filled. It is found on the CPU. That of a well-lit frame suits Options.Field.
func FindField(frame *gpu.Array) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	b := frameOf(&temp, frame)
	return frame.Device().FromSlice(b.picture(0).markAbove(newBitmap(b.size), dark).solid().Bytes(), b.size.Y, b.size.X)
}

// Edges is stage 1. It returns a uint8 mask of where the Sobel gradient of a frame's grey levels is longer than
// 255 times threshold, which is from 0 to 1, and 0.33 in the paper.
func Edges(frame *gpu.Array, threshold float64) *gpu.Array {
	if err := between("the threshold", threshold, 0, 1); err != nil {
		raw.Failf("%v", err)
	}
	var temp raw.Scope
	defer temp.Free()
	b, k := frameOf(&temp, frame), kernelsFor(frame.Device())
	p := newPlan(b.size, 0, 1)
	return k.unpack(temp.Keep(k.edges(b, p, nil, edgeLimit(threshold))), p)
}

func sizeOfMap(a *gpu.Array) image.Point {
	shape := a.Shape()
	if len(shape) != 2 || a.Len() == 0 {
		raw.Failf("framefilter: want a map of height by width, have the shape %v", shape)
	}
	return image.Pt(shape[1], shape[0])
}

// Connectivity is stage 2. It returns a uint8 map from 0 to 6: an edge pixel gets 1 for an edge to its right, 1 for one
// below it, and 2 for each that is diagonally below. Whatever is not zero is an edge.
func Connectivity(edges *gpu.Array) *gpu.Array {
	sizeOfMap(edges)
	var temp raw.Scope
	defer temp.Free()
	e := temp.Keep(edges.NotEqual(0))
	right := temp.Keep(ndimage.Separable(e, ndimage.Zero, nil, []float64{0, 0, 1}))
	below := temp.Keep(ndimage.Separable(e, ndimage.Zero, []float64{0, 0, 1}, []float64{2, 1, 2}))
	return temp.Keep(temp.Keep(right.Add(below)).Mul(e)).As(gpu.Uint8).Compute()
}

// BlockSums is stage 3. It returns the int32 sums of a connectivity map over as many whole blocks of size by size pixels
// as fit, from its centre. In the paper size is 64, and a block is informative if its sum exceeds 25.
func BlockSums(connectivity *gpu.Array, size int) *gpu.Array {
	g := centredGrid(sizeOfMap(connectivity), size)
	var temp raw.Scope
	defer temp.Free()
	window := temp.Keep(temp.Keep(connectivity.Slice(0, g.top, g.top+g.rows*size)).Slice(1, g.left, g.left+g.columns*size))
	return temp.Keep(temp.Keep(window.Reshape(g.rows, size, g.columns, size)).Sum(1, 3)).As(gpu.Int32).Compute()
}

// Stages are the steps from a frame to its verdict, at the size that it is scaled to.
type Stages struct {
	Gray         *gpu.Array
	Field        *gpu.Array // 1 for tissue
	Edges        *gpu.Array // those that count, away from the field's rim: Canny's for IFF1, else Sobel's
	Connectivity *gpu.Array
	Sums         *gpu.Array  // of the connectivity in each block
	Overlay      image.Image // the frame under its blocks, as on a Result's contact sheets

	Score       float64
	Informative bool
}

// String returns the verdict on one line.
func (s *Stages) String() string {
	if s.Informative {
		return fmt.Sprintf("informative, with the score %.4g", s.Score)
	}
	return fmt.Sprintf("not informative, with the score %.4g", s.Score)
}

// Inspect judges one frame as [Score] does, and returns each stage on the frame's device.
func Inspect(frame *gpu.Array, o Options) (_ *Stages, err error) {
	defer raw.Catch(&err)
	var temp raw.Scope
	defer temp.Free()
	b := frameOf(&temp, frame)
	s, err := newScorer(frame.Device(), o)
	if err != nil {
		return nil, err
	}
	defer s.free()
	colours := b.picture(0)
	j := s.score(batch{count: 1, channels: b.channels, size: b.size, host: [][]byte{colours.bytes}}, true)[0]
	p := s.plan
	stages := &Stages{
		Gray: greyOf(s.k, b, p), Edges: s.k.unpack(temp.Keep(s.edges(b, s.fields.mask)), p),
		Overlay: overlay(colours, p, j, p.work), Score: j.score, Informative: j.informative,
	}
	stages.Connectivity = Connectivity(stages.Edges)
	stages.Sums = BlockSums(stages.Connectivity, s.BlockSize)
	if s.fields.mask == nil {
		stages.Field = s.device.Full(gpu.Uint8, 1, p.work.Y, p.work.X).Compute()
	} else {
		stages.Field = s.device.FromSlice(j.field.tissue.Bytes(), p.work.Y, p.work.X)
	}
	return stages, nil
}
