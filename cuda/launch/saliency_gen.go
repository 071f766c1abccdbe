// Code generated from saliency.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed saliency.ptx
var saliencyPTX string

var salientOpponentsKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientOpponents", Threads: 256, Params: ""}

// SalientOpponents launches salientOpponents of saliency.cu in blocks of 256 threads.
func SalientOpponents(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, frame cuda.Buffer, n int) {
	args := &struct {
		out   uintptr
		frame uintptr
		n     int32
	}{out.Address(), frame.Address(), int32(n)}
	stream.Launch(&salientOpponentsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.n)}, out, frame)
}

var salientGaborKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientGabor", Threads: 256, Params: ""}

// SalientGabor launches salientGabor of saliency.cu in blocks of 256 threads.
func SalientGabor(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, filters cuda.Buffer, h int, w int) {
	args := &struct {
		out     uintptr
		in      uintptr
		filters uintptr
		h       int32
		w       int32
	}{out.Address(), in.Address(), filters.Address(), int32(h), int32(w)}
	stream.Launch(&salientGaborKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.filters), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, in, filters)
}

var salientNormalizeKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientNormalize", Threads: 256, Params: ""}

// SalientNormalize launches salientNormalize of saliency.cu in blocks of 256 threads.
func SalientNormalize(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, in cuda.Buffer, floors cuda.Buffer, h int, w int) {
	args := &struct {
		out    uintptr
		in     uintptr
		floors uintptr
		h      int32
		w      int32
	}{out.Address(), in.Address(), floors.Address(), int32(h), int32(w)}
	stream.Launch(&salientNormalizeKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.in), unsafe.Pointer(&args.floors), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w)}, out, in, floors)
}

var salientBelowKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientBelow", Threads: 256, Params: ""}

// SalientBelow launches salientBelow of saliency.cu in blocks of 256 threads.
func SalientBelow(stream *cuda.Stream, grid cuda.Grid, all cuda.Buffer, means cuda.Buffer, top cuda.Buffer, deviation float64, n int) {
	args := &struct {
		all       uintptr
		means     uintptr
		top       uintptr
		deviation float64
		n         int32
	}{all.Address(), means.Address(), top.Address(), deviation, int32(n)}
	stream.Launch(&salientBelowKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.all), unsafe.Pointer(&args.means), unsafe.Pointer(&args.top), unsafe.Pointer(&args.deviation), unsafe.Pointer(&args.n)}, all, means, top)
}

var salientChanceKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientChance", Threads: 64, Params: ""}

// SalientChance launches salientChance of saliency.cu in blocks of 64 threads.
func SalientChance(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, all cuda.Buffer, means cuda.Buffer, top cuda.Buffer, deviation float64, n int) {
	args := &struct {
		out       uintptr
		all       uintptr
		means     uintptr
		top       uintptr
		deviation float64
		n         int32
	}{out.Address(), all.Address(), means.Address(), top.Address(), deviation, int32(n)}
	stream.Launch(&salientChanceKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.all), unsafe.Pointer(&args.means), unsafe.Pointer(&args.top), unsafe.Pointer(&args.deviation), unsafe.Pointer(&args.n)}, out, all, means, top)
}

var salientDrawKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientDraw", Threads: 64, Params: ""}

// SalientDraw launches salientDraw of saliency.cu in blocks of 64 threads.
func SalientDraw(stream *cuda.Stream, grid cuda.Grid, picks cuda.Buffer, sums cuda.Buffer, count int, systematic int, seed uint64, n int) {
	args := &struct {
		picks      uintptr
		sums       uintptr
		count      int32
		systematic int32
		seed       uint64
		n          int32
	}{picks.Address(), sums.Address(), int32(count), int32(systematic), seed, int32(n)}
	stream.Launch(&salientDrawKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.picks), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.count), unsafe.Pointer(&args.systematic), unsafe.Pointer(&args.seed), unsafe.Pointer(&args.n)}, picks, sums)
}

var salientMoveKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientMove", Threads: 64, Params: ""}

// SalientMove launches salientMove of saliency.cu in blocks of 64 threads.
func SalientMove(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, weights cuda.Buffer, particles cuda.Buffer, chance cuda.Buffer, lengths cuda.Buffer, h int, w int, seed uint64, n int) {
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
	}{out.Address(), weights.Address(), particles.Address(), chance.Address(), lengths.Address(), int32(h), int32(w), seed, int32(n)}
	stream.Launch(&salientMoveKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.particles), unsafe.Pointer(&args.chance), unsafe.Pointer(&args.lengths), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.seed), unsafe.Pointer(&args.n)}, out, weights, particles, chance, lengths)
}

var salientBinsKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientBins", Threads: 256, Params: ""}

// SalientBins launches salientBins of saliency.cu in blocks of 256 threads.
func SalientBins(stream *cuda.Stream, grid cuda.Grid, bins cuda.Buffer, frame cuda.Buffer, n int) {
	args := &struct {
		bins  uintptr
		frame uintptr
		n     int32
	}{bins.Address(), frame.Address(), int32(n)}
	stream.Launch(&salientBinsKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.bins), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.n)}, bins, frame)
}

var salientTallyKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientTally", Threads: 256, Params: ""}

// SalientTally launches salientTally of saliency.cu in blocks of 256 threads.
func SalientTally(stream *cuda.Stream, grid cuda.Grid, sums cuda.Buffer, bins cuda.Buffer, weights cuda.Buffer, n int) {
	args := &struct {
		sums    uintptr
		bins    uintptr
		weights uintptr
		n       int32
	}{sums.Address(), bins.Address(), weights.Address(), int32(n)}
	stream.Launch(&salientTallyKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.sums), unsafe.Pointer(&args.bins), unsafe.Pointer(&args.weights), unsafe.Pointer(&args.n)}, sums, bins, weights)
}

var salientLinksKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientLinks", Threads: 256, Params: ""}

// SalientLinks launches salientLinks of saliency.cu in blocks of 256 threads.
func SalientLinks(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, frame cuda.Buffer, h int, w int, dy int, dx int, colour int, least float32, most float32, falloff float32) {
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
	}{out.Address(), frame.Address(), int32(h), int32(w), int32(dy), int32(dx), int32(colour), least, most, falloff}
	stream.Launch(&salientLinksKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.dy), unsafe.Pointer(&args.dx), unsafe.Pointer(&args.colour), unsafe.Pointer(&args.least), unsafe.Pointer(&args.most), unsafe.Pointer(&args.falloff)}, out, frame)
}

var salientShrinkKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientShrink", Threads: 256, Params: ""}

// SalientShrink launches salientShrink of saliency.cu in blocks of 256 threads.
func SalientShrink(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, frame cuda.Buffer, h int, w int, outH int, outW int) {
	args := &struct {
		out   uintptr
		frame uintptr
		h     int32
		w     int32
		outH  int32
		outW  int32
	}{out.Address(), frame.Address(), int32(h), int32(w), int32(outH), int32(outW)}
	stream.Launch(&salientShrinkKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.outH), unsafe.Pointer(&args.outW)}, out, frame)
}

var salientBarrierKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientBarrier", Threads: 32, Params: ""}

// SalientBarrier launches salientBarrier of saliency.cu in blocks of 32 threads.
func SalientBarrier(stream *cuda.Stream, grid cuda.Grid, lows cuda.Buffer, highs cuda.Buffer, values cuda.Buffer, planes int, h int, w int, down int) {
	args := &struct {
		lows   uintptr
		highs  uintptr
		values uintptr
		planes int32
		h      int32
		w      int32
		down   int32
	}{lows.Address(), highs.Address(), values.Address(), int32(planes), int32(h), int32(w), int32(down)}
	stream.Launch(&salientBarrierKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.lows), unsafe.Pointer(&args.highs), unsafe.Pointer(&args.values), unsafe.Pointer(&args.planes), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.down)}, lows, highs, values)
}

var salientVoteKernel = cuda.Kernel{PTX: &saliencyPTX, Name: "salientVote", Threads: 256, Params: ""}

// SalientVote launches salientVote of saliency.cu in blocks of 256 threads.
func SalientVote(stream *cuda.Stream, grid cuda.Grid, out cuda.Buffer, values cuda.Buffer, frame cuda.Buffer, likeness cuda.Buffer, h int, w int, stride int) {
	args := &struct {
		out      uintptr
		values   uintptr
		frame    uintptr
		likeness uintptr
		h        int32
		w        int32
		stride   int32
	}{out.Address(), values.Address(), frame.Address(), likeness.Address(), int32(h), int32(w), int32(stride)}
	stream.Launch(&salientVoteKernel, [3]int{}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.values), unsafe.Pointer(&args.frame), unsafe.Pointer(&args.likeness), unsafe.Pointer(&args.h), unsafe.Pointer(&args.w), unsafe.Pointer(&args.stride)}, out, values, frame, likeness)
}
