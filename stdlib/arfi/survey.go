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
	faint  []bool      // for each depth, whether the push hardly reaches it
	plane  [][]float64 // the median over them, by column and frame
	sign   float64     // of the push
	smooth [][]float64 // the plane filtered in time, from its first frame, with the push positive

	period   float64 // of the filter, in frames
	cutShort bool    // the record ends before the wave has crossed the stretch that was chosen
}

func survey(field *gpu.Array, period float64) (*view, error) {
	// Near the focus the wave runs straight across; elsewhere it slants, which biases its speed.
	const strong, faint, mostSampled = 0.7, 1.0 / 3, 31
	var s raw.Scope
	defer s.Free()
	columns, frames := length(field, -2), length(field, -1)
	sizes := s.Keep(s.Keep(field.Variance(-1)).Mean(-1)).Float64s()
	v, high := &view{period: period}, quantile(sizes, 0.9)
	for depth, size := range sizes {
		if v.faint = append(v.faint, size < faint*faint*high); size >= strong*strong*high && isFinite(size) {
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
	for _, trace := range v.smooth {
		floats.AddConst(-resting(trace), trace)
	}
	v.sign = v.vote()
	floats.Scale(v.sign, smooth)
	return v, nil
}

// vote returns the sign of the push. A record that starts after the push has the push's own columns falling back, so all
// columns have a say, though little if the wave has not reached them. A pulse that fills half of the record takes the median
// with it. So a column that waits for the wave counts from its start, and is the surest; others count from halfway to their end.
func (v *view) vote() float64 {
	const reached, surer = 0.2, 4 // the first of the widest swing
	swings := numeric.Tabulate(len(v.smooth), v.swing)
	votes, enough := 0.0, reached*slices.Max(swings)
	for x, trace := range v.smooth {
		high, low := slices.Max(trace), slices.Min(trace)
		rest, say := trace[len(trace)-1]/2, math.Pow(min(swings[x], enough), 2)
		if farthest := max(high-trace[0], trace[0]-low); waits(trace, func(y float64) float64 { return math.Abs(y) / farthest }) {
			rest, say = trace[0], surer*say
		}
		votes += math.Copysign(say, high+low-2*rest)
	}
	return math.Copysign(1, votes)
}

// waits reports whether a trace stays at its start for a while. progress gives the share of its way that a change from there is.
func waits(trace []float64, progress func(change float64) float64) bool {
	passes := func(share float64) int {
		return slices.IndexFunc(trace, func(x float64) bool { return progress(x-trace[0]) > share })
	}
	return 3*passes(0.1) > max(passes(0.9), 3*3)
}

// resting returns the level of a trace at rest: its median, or its start if it waits, then moves and stays there.
func resting(trace []float64) float64 {
	rise := trace[len(trace)-1] - trace[0]
	if math.Abs(rise) > 0.7*(slices.Max(trace)-slices.Min(trace)) && waits(trace, func(y float64) float64 { return y / rise }) {
		return trace[0]
	}
	return median(trace)
}

// crest returns the frame of a column's peak.
func (v *view) crest(column int) int { return floats.MaxIdx(v.smooth[column]) }

func (v *view) height(column int) float64 { return slices.Max(v.smooth[column]) }

// swing is a column's motion whatever its resting level, which a short record may not show.
func (v *view) swing(column int) float64 { return v.height(column) - slices.Min(v.smooth[column]) }

// leaves reports whether a column's peak is too near the end of the record to be seen whole.
func (v *view) leaves(column int) bool {
	frames := len(v.smooth[0])
	return v.crest(column) >= frames-max(2, frames/10)
}

// front returns the frame of a column's steepest rise. Behind a step, that is where the wave is, and the crest may be anywhere.
func (v *view) front(column int) int {
	trace := v.smooth[column]
	return floats.MaxIdx(floats.SubTo(make([]float64, len(trace)-1), trace[1:], trace[:len(trace)-1]))
}

// push returns the column that moves most, unless one moves nearly as much and clearly sooner, as when the wave does not spread.
// The median of three keeps one noisy column from passing for it.
func (v *view) push() int {
	const nearly = 0.7
	last := len(v.smooth) - 1
	around := func(x int, value func(int) float64) float64 {
		return median([]float64{value(max(x-1, 1-x)), value(x), value(min(x+1, 2*last-1-x))})
	}
	heights := numeric.Tabulate(last+1, func(x int) float64 { return around(x, v.swing) })
	times := numeric.Tabulate(last+1, func(x int) float64 {
		if heights[x] < nearly*slices.Max(heights) {
			return math.Inf(1)
		}
		return around(x, func(x int) float64 { return float64(min(v.front(x), v.crest(x))) })
	})
	highest, first := floats.MaxIdx(heights), floats.MinIdx(times)
	if times[first] < times[highest]-max(2, v.period) {
		return first
	}
	return highest
}

// pushWidth returns twice the columns in which the motion falls to a half on the push's wider side, as it rises.
func (v *view) pushWidth(push int) (width int) {
	frame := min(v.crest(push), v.front(push)+1)
	moved := func(x int) float64 { return v.smooth[x][frame] - min(0, v.smooth[x][0]) }
	for _, step := range []int{-1, 1} {
		x := push
		for x >= 0 && x < len(v.smooth) && moved(x) > moved(push)/2 {
			x += step
		}
		width = max(width, 2*step*(x-push))
	}
	return width
}

// stretch returns the first and the last column of the wave's path, at least 2 apart.
func (v *view) stretch() (from, to int) {
	push := v.push()
	step, reach := 1, v.reach(push, 1)
	if back := v.reach(push, -1); back > reach {
		step, reach = -1, back
	}
	if reach < 8 { // too few to spare any, as when the push lies outside the field
		return v.wholeWidth(push, step, reach)
	}
	halfWidth := 0
	for halfWidth < reach && v.height(push+step*halfWidth) > v.height(push)/2 {
		halfWidth++
	}
	return push + step*min(2*halfWidth, reach/3), push + step*reach
}

// wholeWidth returns all columns in the wave's order, or those that it passes before the record ends.
// If these are too few to give a speed, it sets cutShort.
func (v *view) wholeWidth(push, step, reach int) (from, to int) {
	const fewest = 4
	last, onwards := len(v.smooth)-1, step
	if v.crest(push+step*reach) < v.crest(push) {
		onwards = -step
	}
	if next := push + onwards*(v.reach(push, onwards)+1); next >= 0 && next <= last && v.leaves(next) {
		for frames := len(v.smooth[0]); next >= 0 && next <= last && v.front(next) < frames-1-max(3, frames/5); {
			next += onwards
		}
		from = max(0, -onwards*last)
		passed := onwards * (next - from)
		v.cutShort = passed < min(fewest, last)
		return from, from + onwards*max(2, passed-1)
	} else if v.crest(0) > v.crest(last) && step < 0 {
		return last, 0
	}
	return 0, last
}

// reach returns for how many columns the wave can be followed: its peak stays in the record, and it keeps its shape.
// It passes over two bad columns in a row.
func (v *view) reach(push, step int) int {
	const alike, mostSkipped = 0.7, 2
	frames, good := len(v.smooth[0]), push
	for x := push + step; x >= 0 && x < len(v.smooth) && step*(x-good) <= mostSkipped+1; x += step {
		delay := max(0, v.crest(x)-v.crest(good))
		if !v.leaves(x) && delay < frames/4 && pearson(v.smooth[good][:frames-delay], v.smooth[x][delay:]) > alike {
			good = x
		}
	}
	return step * (good - push)
}

// passage returns the frames in which the wave crosses a stretch, with room for one of half its speed.
// The rest of a long record is noise, which would drown the likeness of the columns.
func (v *view) passage(from, to int) (first, end int) {
	const cycles, widths = 6, 3
	trace, half, width := v.smooth[to], (v.height(to)+slices.Min(v.smooth[to]))/2, 0
	for _, step := range []int{-1, 1} {
		for k := v.crest(to); k >= 0 && k < len(trace) && trace[k] > half; k += step {
			width++
		}
	}
	early, late := min(v.front(from), v.crest(from), v.crest(to)), max(v.crest(from), v.front(to), v.crest(to))
	room := late - early + max(widths*width, int(cycles*max(2, v.period)))
	return max(0, early-room), min(len(trace), late+room+1)
}

// doubted returns qualities, with a value or a row for each depth, that are lowered within reach of the faint ones. What moves there is
// as much the push's compression wave, and waves from the boundaries, as the shear wave, so only one clean wave is believed.
func (v *view) doubted(qualities *gpu.Array, reach int) *gpu.Array {
	const power = 10 // 0.965 becomes 0.7
	var s raw.Scope
	defer s.Free()
	near := numeric.Tabulate(len(v.faint), func(z int) bool { return slices.Contains(v.faint[max(z-reach, 0):min(z+reach+1, len(v.faint))], true) })
	faint := s.Keep(qualities.Device().FromSlice(near, append([]int{len(v.faint)}, slices.Repeat([]int{1}, len(qualities.Shape())-1)...)...))
	return gpu.Where(faint, s.Keep(qualities.Minimum(s.Keep(qualities.Pow(power)))), qualities).Compute()
}
