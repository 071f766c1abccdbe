package framefilter

import (
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

const viewRows = 8 // as in frame_field.cu

// A cudaTracker is a tracker for a video on a GPU. The host never waits for it.
type cudaTracker struct {
	cudaKernels
	plan    *plan
	state   *gpu.Array
	allowed *gpu.Array // the bits outside the boxes to ignore, or nil
	views   *gpu.Array // of the last batch
}

func newCUDATracker(k cudaKernels, p *plan, ignore []Rectangle) *cudaTracker {
	t := &cudaTracker{cudaKernels: k, plan: p, state: raw.Zeros(k.device, gpu.Uint8, int(unsafe.Sizeof(launch.FrameTracker{})))}
	if len(ignore) > 0 {
		t.allowed = k.device.FromSlice(fullBitmap(p.work).without(ignore, p).Words)
	}
	return t
}

func (t *cudaTracker) free() {
	if t != nil {
		t.state.Free()
		t.allowed.Free()
		t.views.Free()
	}
}

// viewWords returns the size of a view on a GPU.
func (p *plan) viewWords() int {
	return (p.work.Y + viewRows - 1) / viewRows * viewRows * bitmask.Pitch(p.work.X)
}

// follow returns the fields of the next batch, which last as long as the scope. Their pixels are counted only on request.
func (t *cudaTracker) follow(temp *raw.Scope, b batch, countPixels bool) fields {
	empty := func(of gpu.DType, shape ...int) *gpu.Array { return temp.Keep(raw.Empty(t.device, of, shape...)) }
	p, words, older := t.plan, t.plan.viewWords(), t.views
	from, to := shapeOf(b.count, b.size), shapeOf(b.count, p.work)
	t.views = raw.Empty(t.device, gpu.Uint32, 1+b.count, words)
	defer older.Free()
	views, hits, chosen := raw.Buffer(t.views), raw.Buffer(empty(gpu.Int32, b.count, rayCount, 2)), raw.Buffer(empty(gpu.Int32, b.count, 2))
	launch.FrameLit(t.s, eachFrame(b.count, warp*words/viewRows, usualThreads), b.channels, views.At(4*words), b.buffer(), dark, from, to)
	launch.FrameRays(t.s, eachFrame(b.count, warp*rayCount, fewThreads), hits, b.buffer(), b.channels, p.rayStep(), dark, from)
	rules := launch.FrameRules{
		Step: int32(p.rayStep()), Slack: slack, Sharp: sharp, FewestLit: fewestLit, FewestRim: fewestRim,
		LeastMargin: leastMargin, MostMargin: mostMargin, Rising: rising * p.stepPixels(), Pixels: p.stepPixels(),
	}
	room := raw.Buffer(empty(gpu.Int32, 3, 32*words))
	launch.FrameFollow(t.s, cuda.Blocks(1, 1), chosen, raw.Buffer(t.state), views, room, raw.Buffer(older), hits, b.buffer(), b.channels, rules, from, to)

	shape := []int{b.count, p.work.Y, int(to.Words)}
	tissue, masks := empty(gpu.Uint32, shape...), empty(gpu.Uint32, shape...)
	launch.FrameFields(t.s, eachFrame(b.count, shape[1]*shape[2], usualThreads), raw.Buffer(tissue), raw.Buffer(masks), views, chosen, raw.Buffer(t.allowed), to)
	covers := sync.OnceValue(func() []int32 { return t.tally(tissue, p, p.blocks, launch.FrameEdgePixels) })
	wide := p.blocks.widened()
	inner := sync.OnceValue(func() []int32 { return t.tally(masks, p, wide, launch.FrameEdgePixels) })
	return fields{masks, func(i int) *field {
		pixels := 0
		if countPixels {
			pixels = sumOf(inner()[i*wide.count():][:wide.count()])
		}
		return newField(p, covers()[i*p.blocks.count():][:p.blocks.count()], pixels)
	}}
}
