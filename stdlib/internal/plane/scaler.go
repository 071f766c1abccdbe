package plane

import (
	"image"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A Scaler takes pictures of bytes from one size to another, down their columns and then across their rows.
type Scaler struct {
	From, To     image.Point
	down, across *axis
	resampler    func() *simd.Resampler // for the CPU
	tables       *gpu.Array             // the starts and weights of each axis, once they are on a GPU
}

// NewScaler returns the scaler between two sizes.
func NewScaler(from, to image.Point) *Scaler {
	a := axisOf(from.X, to.X)
	return &Scaler{from, to, axisOf(from.Y, to.Y), a, sync.OnceValue(func() *simd.Resampler { return simd.NewResampler(a.starts, a.weights, a.taps) }), nil}
}

// Free gives back the scaler's memory on a GPU.
func (s *Scaler) Free() { s.tables.Free() }

// Strip is the number of pixels that a GPU reads at once, from an address that it divides.
const Strip = 16

// Launch scales count pictures to grey ones on a GPU. The pitches are the pixels from row to row. Colours must be in whole strips.
func (s *Scaler) Launch(out *gpu.Array, in cuda.Buffer, count, channels, pitch, outPitch int) {
	d := out.Device()
	if s.tables == nil {
		s.tables = d.FromSlice(s.across.appendTo(s.down.appendTo(nil)))
	}
	if pitch%Strip != 0 || in.Address()%Strip != 0 {
		channels = 0
	}
	half := raw.Empty(d, gpu.Uint8, count, s.To.Y, pitch)
	defer half.Free()
	down := raw.Buffer(s.tables)
	across := down.At(4 * (s.To.Y + len(s.down.weights)))
	launch.PlaneScaleDown(raw.Stream(d), cuda.Blocks(count*s.To.Y, 1), channels, raw.Buffer(half), in, down, down.At(4*s.To.Y),
		launch.PlaneScaling{Count: int32(count), Taps: int32(s.down.taps), From: int32(s.From.Y), To: int32(s.To.Y), Pitch: int32(pitch)})
	launch.PlaneScaleAcross(raw.Stream(d), cuda.Blocks(count*s.To.Y, 8), raw.Buffer(out), raw.Buffer(half), across, across.At(4*s.To.X),
		launch.PlaneScaling{Count: int32(count * s.To.Y), Taps: int32(s.across.taps), From: int32(s.From.X), To: int32(s.To.X), Pitch: int32(pitch)}, outPitch)
}

// ScaledRows makes a band of a scaled picture on the CPU row by row, so that its reader finds each in the cache.
type ScaledRows struct {
	scaler        *Scaler
	ring, blended []byte // the ring has a row of the source for each tap
	next          int    // the source's first row that is not yet in it
	offsets       []int
}

// Start prepares for a band, and returns the bytes that a row needs after its last pixel.
func (r *ScaledRows) Start(s *Scaler) (slack int) {
	if slack, r.next = s.resampler().Slack(), 0; r.scaler != s {
		*r = ScaledRows{s, make([]byte, s.down.taps*s.From.X), make([]byte, s.From.X+slack), 0, make([]int, s.down.taps)}
	}
	return slack
}

// Make sets dst to row y, which within a band never falls. load fills in a row of the source.
func (r *ScaledRows) Make(dst []byte, y int, load func(dst []byte, y int)) {
	s := r.scaler
	taps, start, width := s.down.taps, int(s.down.starts[y]), s.From.X
	for r.next = max(r.next, start); r.next < min(start+taps, s.From.Y); r.next++ {
		load(r.ring[r.next%taps*width:][:width], r.next)
	}
	for t := range r.offsets {
		r.offsets[t] = (start + t) % taps * width // a row beyond the last has no weight
	}
	simd.BlendRows(r.blended[:width], r.ring, r.offsets, s.down.weights[y*taps:])
	s.resampler().Apply(dst, r.blended)
}

// An axis makes place i from the sum over t < taps of weights[i*taps+t] times the source's place starts[i] + t.
type axis struct {
	starts  []int32
	weights []int16
	taps    int
}

var recentAxes, _ = lru.New[[2]int, *axis](4)

// axisOf keeps the last few axes, since making one takes as long as a GPU does to scale many pictures.
func axisOf(from, to int) *axis {
	a, known := recentAxes.Get([2]int{from, to})
	if !known {
		a = newAxis(from, to)
		recentAxes.Add([2]int{from, to}, a)
	}
	return a
}

// newAxis returns linear interpolation, whose triangle widens when it shrinks. Positions are in units of 1/(2 to) of
// a source pixel, which makes them whole numbers.
func newAxis(from, to int) *axis {
	reach := 2 * max(from, to)
	a := &axis{starts: make([]int32, to)}
	ends := make([]int, to)
	for i := range to {
		centre := (2*i + 1) * from
		start := max(0, (centre-reach+to)/(2*to))
		ends[i] = min(from, (centre+reach+to-1)/(2*to))
		a.starts[i], a.taps = int32(start), max(a.taps, (ends[i]-start+1)&^1)
	}
	a.weights = make([]int16, to*a.taps)
	for i, end := range ends {
		height := func(place int) int {
			away := (2*place+1)*to - (2*i+1)*from
			return reach - max(away, -away)
		}
		// Rounding the running sum makes the weights add up to exactly 1.
		start, sum, total, given := int(a.starts[i]), 0, 0, 0
		for place := start; place < end; place++ {
			total += height(place)
		}
		for t := range end - start {
			sum += height(start + t)
			due := (sum<<simd.WeightBits + total/2) / total
			a.weights[i*a.taps+t], given = int16(due-given), due
		}
	}
	return a
}

// appendTo adds the starts and then the weights to a table.
func (a *axis) appendTo(table []int32) []int32 {
	table = append(slices.Grow(table, len(a.starts)+len(a.weights)), a.starts...)
	for _, weight := range a.weights {
		table = append(table, int32(weight))
	}
	return table
}
