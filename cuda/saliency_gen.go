// Code generated from saliency.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed saliency.ptx
var saliencyPTX string

var salientOpponentsKernel = kernel{&saliencyPTX, "salientOpponents", 256, "", false}

// SalientOpponents launches salientOpponents of saliency.cu in blocks of 256 threads.
func SalientOpponents(stream *Stream, grid Grid, out Buffer, frame Buffer, n int) {
	args := &struct {
		out   uintptr
		frame uintptr
		n     int32
	}{out.address(), frame.address(), int32(n)}
	stream.launch(entry{&salientOpponentsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.n)}, out, frame)
}

var salientGaborKernel = kernel{&saliencyPTX, "salientGabor", 256, "", false}

// SalientGabor launches salientGabor of saliency.cu in blocks of 256 threads.
func SalientGabor(stream *Stream, grid Grid, out Buffer, in Buffer, filters Buffer, h int, w int) {
	args := &struct {
		out     uintptr
		in      uintptr
		filters uintptr
		h       int32
		w       int32
	}{out.address(), in.address(), filters.address(), int32(h), int32(w)}
	stream.launch(entry{&salientGaborKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.filters), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, in, filters)
}

var salientNormalizeKernel = kernel{&saliencyPTX, "salientNormalize", 256, "", false}

// SalientNormalize launches salientNormalize of saliency.cu in blocks of 256 threads.
func SalientNormalize(stream *Stream, grid Grid, out Buffer, in Buffer, floors Buffer, h int, w int) {
	args := &struct {
		out    uintptr
		in     uintptr
		floors uintptr
		h      int32
		w      int32
	}{out.address(), in.address(), floors.address(), int32(h), int32(w)}
	stream.launch(entry{&salientNormalizeKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.floors), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, in, floors)
}

var salientBelowKernel = kernel{&saliencyPTX, "salientBelow", 256, "", false}

// SalientBelow launches salientBelow of saliency.cu in blocks of 256 threads.
func SalientBelow(stream *Stream, grid Grid, all Buffer, means Buffer, top Buffer, deviation float64, n int) {
	args := &struct {
		all       uintptr
		means     uintptr
		top       uintptr
		deviation float64
		n         int32
	}{all.address(), means.address(), top.address(), deviation, int32(n)}
	stream.launch(entry{&salientBelowKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.all), unsafe.Pointer(&args.means), unsafe.Pointer(&args.top), unsafe.Pointer(&args.deviation), unsafe.Pointer(&args.n)}, all, means, top)
}

var salientChanceKernel = kernel{&saliencyPTX, "salientChance", 64, "", false}

// SalientChance launches salientChance of saliency.cu in blocks of 64 threads.
func SalientChance(stream *Stream, grid Grid, out Buffer, all Buffer, means Buffer, top Buffer, deviation float64, n int) {
	args := &struct {
		out       uintptr
		all       uintptr
		means     uintptr
		top       uintptr
		deviation float64
		n         int32
	}{out.address(), all.address(), means.address(), top.address(), deviation, int32(n)}
	stream.launch(entry{&salientChanceKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.all), unsafe.Pointer(&args.means), unsafe.Pointer(&args.top), unsafe.Pointer(&args.deviation), unsafe.Pointer(&args.n)}, out, all, means, top)
}

var salientDrawKernel = kernel{&saliencyPTX, "salientDraw", 64, "", false}

// SalientDraw launches salientDraw of saliency.cu in blocks of 64 threads.
func SalientDraw(stream *Stream, grid Grid, picks Buffer, sums Buffer, count int, systematic int, seed uint64, n int) {
	args := &struct {
		picks      uintptr
		sums       uintptr
		count      int32
		systematic int32
		seed       uint64
		n          int32
	}{picks.address(), sums.address(), int32(count), int32(systematic), seed, int32(n)}
	stream.launch(entry{&salientDrawKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.picks), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.count), unsafe.Pointer(&args.systematic), unsafe.Pointer(&args.seed), unsafe.Pointer(&args.n)}, picks, sums)
}

var salientMoveKernel = kernel{&saliencyPTX, "salientMove", 64, "", false}

// SalientMove launches salientMove of saliency.cu in blocks of 64 threads.
func SalientMove(stream *Stream, grid Grid, out Buffer, weights Buffer, particles Buffer, chance Buffer, lengths Buffer, h int, w int, seed uint64, n int) {
	args := &struct {
		out       uintptr
		weights   uintptr
		particles uintptr
		chance    uintptr
		lengths   uintptr
		h         int32
		w         int32
		seed      uint64
		n         int32
	}{out.address(), weights.address(), particles.address(), chance.address(), lengths.address(), int32(h), int32(w), seed, int32(n)}
	stream.launch(entry{&salientMoveKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.particles), unsafe.Pointer(&args.chance), unsafe.Pointer(&args.lengths), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.seed), unsafe.Pointer(&args.n)}, out, weights, particles, chance, lengths)
}

var salientBinsKernel = kernel{&saliencyPTX, "salientBins", 256, "", false}

// SalientBins launches salientBins of saliency.cu in blocks of 256 threads.
func SalientBins(stream *Stream, grid Grid, bins Buffer, frame Buffer, n int) {
	args := &struct {
		bins  uintptr
		frame uintptr
		n     int32
	}{bins.address(), frame.address(), int32(n)}
	stream.launch(entry{&salientBinsKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bins), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.n)}, bins, frame)
}

var salientTallyKernel = kernel{&saliencyPTX, "salientTally", 256, "", false}

// SalientTally launches salientTally of saliency.cu in blocks of 256 threads.
func SalientTally(stream *Stream, grid Grid, sums Buffer, bins Buffer, weights Buffer, n int) {
	args := &struct {
		sums    uintptr
		bins    uintptr
		weights uintptr
		n       int32
	}{sums.address(), bins.address(), weights.address(), int32(n)}
	stream.launch(entry{&salientTallyKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.bins), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.n)}, sums, bins, weights)
}

var salientLinksKernel = kernel{&saliencyPTX, "salientLinks", 256, "", false}

// SalientLinks launches salientLinks of saliency.cu in blocks of 256 threads.
func SalientLinks(stream *Stream, grid Grid, out Buffer, frame Buffer, h int, w int, dy int, dx int, colour int, least float32, most float32, falloff float32) {
	args := &struct {
		out     uintptr
		frame   uintptr
		h       int32
		w       int32
		dy      int32
		dx      int32
		colour  int32
		least   float32
		most    float32
		falloff float32
	}{out.address(), frame.address(), int32(h), int32(w), int32(dy), int32(dx), int32(colour), least, most, falloff}
	stream.launch(entry{&salientLinksKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.dy), unsafe.Pointer(&args.dx), unsafe.Pointer(&args.colour), unsafe.Pointer(&args.least), unsafe.Pointer(&args.most), unsafe.Pointer(&args.falloff)}, out, frame)
}

var salientShrinkKernel = kernel{&saliencyPTX, "salientShrink", 256, "", false}

// SalientShrink launches salientShrink of saliency.cu in blocks of 256 threads.
func SalientShrink(stream *Stream, grid Grid, out Buffer, frame Buffer, h int, w int, outH int, outW int) {
	args := &struct {
		out   uintptr
		frame uintptr
		h     int32
		w     int32
		outH  int32
		outW  int32
	}{out.address(), frame.address(), int32(h), int32(w), int32(outH), int32(outW)}
	stream.launch(entry{&salientShrinkKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.outH), unsafe.Pointer(&args.outW)}, out, frame)
}

var salientBarrierKernel = kernel{&saliencyPTX, "salientBarrier", 32, "", false}

// SalientBarrier launches salientBarrier of saliency.cu in blocks of 32 threads.
func SalientBarrier(stream *Stream, grid Grid, lows Buffer, highs Buffer, values Buffer, planes int, h int, w int, down int) {
	args := &struct {
		lows   uintptr
		highs  uintptr
		values uintptr
		planes int32
		h      int32
		w      int32
		down   int32
	}{lows.address(), highs.address(), values.address(), int32(planes), int32(h), int32(w), int32(down)}
	stream.launch(entry{&salientBarrierKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.lows), unsafe.Pointer(&args.highs), unsafe.Pointer(&args.values), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.down)}, lows, highs, values)
}

var salientVoteKernel = kernel{&saliencyPTX, "salientVote", 256, "", false}

// SalientVote launches salientVote of saliency.cu in blocks of 256 threads.
func SalientVote(stream *Stream, grid Grid, out Buffer, values Buffer, frame Buffer, likeness Buffer, h int, w int, stride int) {
	args := &struct {
		out      uintptr
		values   uintptr
		frame    uintptr
		likeness uintptr
		h        int32
		w        int32
		stride   int32
	}{out.address(), values.address(), frame.address(), likeness.address(), int32(h), int32(w), int32(stride)}
	stream.launch(entry{&salientVoteKernel, [3]int{}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.values), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.likeness), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.stride)}, out, values, frame, likeness)
}
