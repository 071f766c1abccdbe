package saliency

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// A take is a clip of 427x240 with its true masks, in host memory.
type take struct {
	count         int
	frames, truth []int
}

const takeHeight, takeWidth = 240, 427

func takeOf(t *testing.T, name string) take {
	frames, truth := davis(t, name, true)
	return take{frames.Shape()[0], frames.Ints(), truth.Ints()}
}

// at returns a pixel's colour, and 1 if it is on the object. Beyond the frame there is the frame's mirror image.
func (k take) at(i, y, x int) (colour []int, object int) {
	mirror := func(v, n int) int {
		v = (v%(2*n) + 2*n) % (2 * n)
		return min(v, 2*n-1-v)
	}
	p := (i*takeHeight+mirror(y, takeHeight))*takeWidth + mirror(x, takeWidth)
	return k.frames[3*p : 3*p+3], k.truth[p]
}

// film returns the clip whose pixels are given by a function.
func film(count, h, w int, pixel func(i, y, x int) ([]int, int)) (frames, truth *gpu.Array) {
	var colours, marks []uint8
	for p := range count * h * w {
		c, object := pixel(p/w/h, p/w%h, p%w)
		colours, marks = append(colours, uint8(c[0]), uint8(c[1]), uint8(c[2])), append(marks, uint8(object))
	}
	return gpu.CPU().FromSlice(colours, count, h, w, 3), gpu.CPU().FromSlice(marks, count, h, w)
}

// hurried keeps every third frame.
func hurried(k, _ take) (frames, truth *gpu.Array) {
	return film((k.count+2)/3, takeHeight, takeWidth, func(i, y, x int) ([]int, int) { return k.at(3*i, y, x) })
}

// shaken looks through a window that jumps by up to 40 pixels across and 24 down.
func shaken(k, _ take) (frames, truth *gpu.Array) {
	random := rand.New(rand.NewPCG(1, 2))
	corners := numeric.Tabulate(k.count, func(int) [2]int { return [2]int{random.IntN(25), random.IntN(41)} })
	return film(k.count, takeHeight-24, takeWidth-40, func(i, y, x int) ([]int, int) { return k.at(i, y+corners[i][0], x+corners[i][1]) })
}

// cropped looks through a window that cuts a quarter off the object's box in the middle frame: the foot of a tall one,
// and the outer side of a wide one.
func cropped(k, _ take) (frames, truth *gpu.Array) {
	const pixels = takeHeight * takeWidth
	box := boxRound(gpu.CPU().FromSlice(k.truth[k.count/2*pixels:][:pixels], takeHeight, takeWidth))
	left, h, w := 0, takeHeight, takeWidth
	switch {
	case box.Height > box.Width:
		h = box.Y + box.Height*3/4
	case 2*box.X+box.Width > takeWidth:
		w = box.X + box.Width*3/4
	default:
		left = box.X + box.Width/4
	}
	return film(k.count, h, w-left, func(i, y, x int) ([]int, int) { return k.at(i, y, x+left) })
}

// pasted puts what shows of the object, at 1/shrink of its size, on a weaving path. The ground pans by 6 pixels a frame,
// and is a still of another clip, whose object is now a decoy.
func pasted(k, ground take, shrink int, shows func(i, y, x int) bool) (frames, truth *gpu.Array) {
	return film(k.count, takeHeight, takeWidth, func(i, y, x int) ([]int, int) {
		v, u := (y-takeHeight/2-int(15*math.Sin(float64(i)/3)))*shrink+takeHeight/2, (x-takeWidth/2-2*i+20)*shrink+takeWidth/2
		if colour, object := k.at(i, v, u); object == 1 && v >= 0 && v < takeHeight && u >= 0 && u < takeWidth && shows(i, v, u) {
			return colour, 1
		}
		colour, _ := ground.at(0, y, x+6*i)
		return colour, 0
	})
}

func small(k, ground take) (frames, truth *gpu.Array) {
	return pasted(k, ground, 3, func(_, _, _ int) bool { return true })
}

// thin keeps a rim of the object, 6 pixels wide.
func thin(k, ground take) (frames, truth *gpu.Array) {
	return pasted(k, ground, 1, func(i, y, x int) bool {
		for _, step := range [][2]int{{6, 0}, {-6, 0}, {0, 6}, {0, -6}, {4, 4}, {4, -4}, {-4, 4}, {-4, -4}} {
			if _, object := k.at(i, y+step[0], x+step[1]); object == 0 {
				return true
			}
		}
		return false
	})
}

func TestOnAllHarderClips(t *testing.T) {
	testenv.Long(t)
	fastest(t)
	takes := numeric.Tabulate(len(realClips), func(i int) take { return takeOf(t, realClips[i]) })
	for name, harden := range map[string]func(k, ground take) (frames, truth *gpu.Array){"hurried": hurried, "shaken": shaken, "cropped": cropped, "small": small, "thin": thin} {
		t.Run(name, func(t *testing.T) {
			s := score(t, []string{"paper", "robust", "box"}, func(i int) []float64 {
				frames, truth := harden(takes[i], takes[(i+1)%len(takes)])
				return overlaps(t, frames, truth, Options{Preset: Paper}, Options{}, Options{Box: boxRound(truth.Index(0, 0))})
			})
			atLeast(t, "robust, beside paper", s.mean(1, anyClip), s.mean(0, anyClip))
		})
	}
}
