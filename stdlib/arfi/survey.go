package arfi

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A view is a first look at a field, from which to choose where to follow the wave.
type view struct {
	depths []int       // where the motion is strong
	plane  [][]float64 // the median over them, by column and frame
	sign   float64     // of the push
	smooth [][]float64 // the plane filtered in time, from its first frame, with the push positive
}

func survey(field *gpu.Array, period float64) (*view, error) {
	// Near the focus the wave runs straight across; elsewhere it slants, which biases its speed.
	const strong, mostSampled = 0.7, 31
	var s raw.Scope
	defer s.Free()
	columns, frames := length(field, -2), length(field, -1)
	sizes := s.Keep(s.Keep(field.Variance(-1)).Mean(-1)).Float64s()
	v, high := &view{sign: 1}, quantile(sizes, 0.9)
	for depth, size := range sizes {
		if size >= strong*strong*high && isFinite(size) {
			v.depths = append(v.depths, depth)
		}
	}
	if len(v.depths) == 0 {
		return nil, errors.New("arfi: every depth of the field holds NaN or infinity; cut off the frames or the columns that have no values")
	}
	n := min(len(v.depths), mostSampled)
	some := table(&s, field.Device(), gpu.Int32, numeric.Tabulate(n, func(i int) int32 { return int32(v.depths[(2*i+1)*len(v.depths)/(2*n)]) }))
	values := s.Keep(s.Keep(field.Take(0, some)).Transpose(1, 2, 0)).Float64s()
	plane := numeric.Tabulate(columns*frames, func(i int) float64 { return median(values[i*n:][:n]) })
	v.plane = slices.Collect(slices.Chunk(plane, frames))

	smooth := s.Keep(lowPass(raw.Wrap(plane, columns, frames), period)).Float64s()
	v.smooth = slices.Collect(slices.Chunk(smooth, frames))
	// A record that starts after the push has the push's own columns falling back, so the sign is a vote of all columns.
	var votes float64
	for _, trace := range v.smooth {
		floats.AddConst(-median(trace), trace)
		votes += math.Copysign(1, slices.Max(trace)+slices.Min(trace))
	}
	if votes < 0 {
		v.sign = -1
		floats.Scale(-1, smooth)
	}
	return v, nil
}

// crest returns the frame of a column's peak.
func (v *view) crest(column int) int { return floats.MaxIdx(v.smooth[column]) }

func (v *view) height(column int) float64 { return slices.Max(v.smooth[column]) }

// stretch returns the first and the last column of the wave's path, at least 2 apart.
func (v *view) stretch() (from, to int) {
	last := len(v.smooth) - 1
	// The median of three keeps one noisy column from passing for the push.
	push := floats.MaxIdx(numeric.Tabulate(last+1, func(x int) float64 {
		return median([]float64{v.height(max(x-1, 1-x)), v.height(x), v.height(min(x+1, 2*last-1-x))})
	}))
	step, reach := 1, v.reach(push, 1)
	if back := v.reach(push, -1); back > reach {
		step, reach = -1, back
	}
	if reach < 8 { // too few to spare any, as when the push lies outside the field
		if v.crest(0) > v.crest(last) && step < 0 {
			return last, 0
		}
		return 0, last
	}
	halfWidth := 0
	for halfWidth < reach && v.height(push+step*halfWidth) > v.height(push)/2 {
		halfWidth++
	}
	return push + step*min(2*halfWidth, reach/3), push + step*reach
}

// reach returns for how many columns the wave can be followed: its peak stays in the record, and it keeps its shape.
// It passes over two bad columns in a row.
func (v *view) reach(push, step int) int {
	const alike, mostSkipped = 0.7, 2
	frames, good := len(v.smooth[0]), push
	for x := push + step; x >= 0 && x < len(v.smooth) && step*(x-good) <= mostSkipped+1; x += step {
		delay := max(0, v.crest(x)-v.crest(good))
		if v.crest(x) < frames-max(2, frames/10) && delay < frames/4 && pearson(v.smooth[good][:frames-delay], v.smooth[x][delay:]) > alike {
			good = x
		}
	}
	return step * (good - push)
}
