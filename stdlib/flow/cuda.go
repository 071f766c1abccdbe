package flow

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct{ s *cuda.Stream }

var buffer = raw.Buffer

func (k cudaKernels) warp(out, in, field *gpu.Array) {
	_, h, w := plane.Size(field)
	launch.FlowWarp(k.s, plane.Grid(h*w), buffer(out), buffer(in), buffer(field), in.Len()/(h*w), h, w)
}

func (k cudaKernels) terms(terms, a, b, field *gpu.Array) {
	_, h, w := plane.Size(a)
	launch.FlowTerms(k.s, plane.Grid(h*w), buffer(terms), buffer(a), buffer(b), buffer(field), h, w)
}

func (k cudaKernels) step(out, field, terms *gpu.Array) {
	_, h, w := plane.Size(field)
	launch.FlowStep(k.s, plane.Grid(h*w), buffer(out), buffer(field), buffer(terms), h, w)
}

func (k cudaKernels) search(out, patches, a, b *gpu.Array, reach, radius int) {
	_, h, w := plane.Size(a)
	launch.FlowSearch(k.s, cuda.Blocks(out.Len()/2, 64), buffer(out), buffer(patches), buffer(a), buffer(b), h, w, reach, radius)
}

func (k cudaKernels) blend(field, patches, a, b *gpu.Array) {
	planes, h, w := plane.Size(a)
	launch.FlowBlend(k.s, plane.Grid(h*w), buffer(field), buffer(patches), buffer(a), buffer(b), planes, h, w)
}
