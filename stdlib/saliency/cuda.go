package saliency

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct{ s *cuda.Stream }

var buffer = raw.Buffer

func (k cudaKernels) opponents(out, frame *gpu.Array) {
	launch.SalientOpponents(k.s, plane.Grid(frame.Len()/3), buffer(out), buffer(frame), frame.Len()/3)
}

func (k cudaKernels) gabor(out, in, filters *gpu.Array) {
	_, h, w := plane.Size(in)
	launch.SalientGabor(k.s, plane.Grid(out.Len()), buffer(out), buffer(in), buffer(filters), h, w)
}

func (k cudaKernels) normalize(out, in, floors *gpu.Array) {
	planes, h, w := plane.Size(in)
	launch.SalientNormalize(k.s, cuda.Blocks(planes, 1), buffer(out), buffer(in), buffer(floors), h, w)
}

func (k cudaKernels) chance(out, means, top *gpu.Array, deviation float64) {
	all := raw.Empty(out.Device(), gpu.Float64, chanceSteps)
	defer all.Free()
	launch.SalientBelow(k.s, cuda.Blocks(chanceSteps, 1), buffer(all), buffer(means), buffer(top), deviation, out.Len())
	launch.SalientChance(k.s, cuda.Blocks(out.Len(), 64), buffer(out), buffer(all), buffer(means), buffer(top), deviation, out.Len())
}

func (k cudaKernels) draw(picks, sums *gpu.Array, systematic bool, seed uint64) {
	launch.SalientDraw(k.s, cuda.Blocks(picks.Len(), 64), buffer(picks), buffer(sums), sums.Len(), numeric.Bit(systematic), seed, picks.Len())
}

func (k cudaKernels) move(out, weights, particles, chance, lengths *gpu.Array, h, w int, seed uint64) {
	launch.SalientMove(k.s, cuda.Blocks(weights.Len(), 64), buffer(out), buffer(weights), buffer(particles), buffer(chance), buffer(lengths), h, w, seed, weights.Len())
}

func (k cudaKernels) bins(bins, frame *gpu.Array) {
	launch.SalientBins(k.s, plane.Grid(bins.Len()), buffer(bins), buffer(frame), bins.Len())
}

func (k cudaKernels) tally(sums, bins, weights *gpu.Array) {
	launch.SalientTally(k.s, plane.Grid(bins.Len()), buffer(sums), buffer(bins), buffer(weights), bins.Len())
}

func (k cudaKernels) links(out, frame *gpu.Array, dy, dx int, l linkCosts) {
	h, w := size(frame)
	launch.SalientLinks(k.s, plane.Grid(h*w), buffer(out), buffer(frame), h, w, dy, dx, numeric.Bit(l.colour), l.least, l.most, l.falloff)
}

func (k cudaKernels) shrink(out, frame *gpu.Array) {
	h, w := size(frame)
	outH, outW := size(out)
	launch.SalientShrink(k.s, plane.Grid(outH*outW), buffer(out), buffer(frame), h, w, outH, outW)
}

func (k cudaKernels) barrier(lows, highs, values *gpu.Array, down bool) {
	planes, h, w := plane.Size(values)
	launch.SalientBarrier(k.s, cuda.Blocks(planes*max(h, w), 32), buffer(lows), buffer(highs), buffer(values), planes, h, w, numeric.Bit(down))
}

func (k cudaKernels) vote(out, values, frame, likeness *gpu.Array, stride int) {
	h, w := size(frame)
	launch.SalientVote(k.s, plane.Grid(h*w), buffer(out), buffer(values), buffer(frame), buffer(likeness), h, w, stride)
}
