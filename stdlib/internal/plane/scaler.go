package plane

import (
	"image"
	"sync"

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
	tables       []*gpu.Array           // the starts and weights of each axis, once they are on a GPU
}

// NewScaler returns the scaler between two sizes.
func NewScaler(from, to image.Point) *Scaler {
	a := newAxis(from.X, to.X)
	return &Scaler{from, to, newAxis(from.Y, to.Y), a, sync.OnceValue(func() *simd.Resampler { return simd.NewResampler(a.starts, a.weights, a.taps) }), nil}
}

// Free gives back the scaler's memory on a GPU.
func (s *Scaler) Free() { raw.Free(s.tables...) }

// Launch scales count pictures on a GPU. The pitches are the bytes from row to row.
func (s *Scaler) Launch(out, in *gpu.Array, count, pitch, outPitch int) {
	d, grid := in.Device(), cuda.Blocks(count*s.To.Y, 1)
	if s.tables == nil {
		s.tables = []*gpu.Array{d.FromSlice(s.down.starts), d.FromSlice(s.down.weights), d.FromSlice(s.across.starts), d.FromSlice(s.across.weights)}
	}
	half := raw.Empty(d, gpu.Uint8, count, s.To.Y, pitch)
	defer half.Free()
	launch.PlaneRescale(raw.Stream(d), grid, 0, raw.Buffer(half), raw.Buffer(in), raw.Buffer(s.tables[0]), raw.Buffer(s.tables[1]), s.down.taps,
		count, s.From.Y, s.From.X, pitch, s.To.Y, s.From.X, pitch)
	launch.PlaneRescale(raw.Stream(d), grid, 1, raw.Buffer(out), raw.Buffer(half), raw.Buffer(s.tables[2]), raw.Buffer(s.tables[3]), s.across.taps,
		count, s.To.Y, s.From.X, pitch, s.To.Y, s.To.X, outPitch)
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

// newAxis returns linear interpolation, whose triangle widens when it shrinks. Positions are in units of 1/(2 to) of
// a source pixel, which makes them whole numbers.
func newAxis(from, to int) *axis {
	reach := 2 * max(from, to)
	a := &axis{starts: make([]int32, to)}
	heights := make([][]int, to)
	for i := range to {
		centre := (2*i + 1) * from
		start := max(0, (centre-reach+to)/(2*to))
		for at := (2*start + 1) * to; at < min(centre+reach, 2*from*to); at += 2 * to {
			heights[i] = append(heights[i], reach-max(at-centre, centre-at))
		}
		a.starts[i], a.taps = int32(start), max(a.taps, (len(heights[i])+1)&^1)
	}
	a.weights = make([]int16, to*a.taps)
	for i, list := range heights {
		// Rounding the running sum makes the weights add up to exactly 1.
		sum, total, given := 0, 0, 0
		for _, height := range list {
			total += height
		}
		for t, height := range list {
			sum += height
			due := (sum<<simd.WeightBits + total/2) / total
			a.weights[i*a.taps+t], given = int16(due-given), due
		}
	}
	return a
}
