package matrix

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu/internal/matrix/avx2"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// Thin is the most lines of a factor for which tiles do not pay, since each element of the other is used only so often.
const Thin = 4

// groupBytes is what the vector loops take at a time.
const groupBytes = 128

// A thinTask multiplies some lines of one factor by the few of the other, over a slice of the depth.
type thinTask[T numeric.Float] struct {
	Factor
	vectors              [Thin][]T // the few lines
	count                int       // of those
	sums                 []T
	lineStep, vectorStep int  // among the sums
	whole                bool // the slice is all of the depth
	weights              [][Thin]T
}

func address[T any](s []T, i int) *byte { return (*byte)(unsafe.Pointer(&s[i])) }

// thinOnCPU reads the larger factor once, as it lies.
func thinOnCPU[T numeric.Float](p Product, out []T, starts []int, span int) {
	const taskLines, taskDepth = 1024, 2048
	many, few, side, lineStep, vectorStep := p.Left, p.Right, 0, p.Right.Lines, 1
	if many.Lines < few.Lines {
		many, few, side, lineStep, vectorStep = few, many, 1, 1, few.Lines
	}
	a, b, batches := numeric.Cast[T](many.Data.Block().Host), numeric.Cast[T](few.Data.Block().Host), len(starts)/2
	const taskProducts = 1 << 16
	lines := min(taskLines, max(taskProducts/span, 16))
	if many.Step != 1 {
		lines = min(taskLines, max(numeric.CeilDiv(many.Lines, 4), 256))
	}
	tasks, size := numeric.CeilDiv(many.Lines, lines), many.Lines*few.Lines
	parallel.For(len(out)/size*tasks, max(4*taskProducts/(lines*span), 1), func(lo, hi int) {
		t := thinTask[T]{Factor: many, count: few.Lines, lineStep: lineStep, vectorStep: vectorStep, whole: span <= taskDepth}
		for j := range t.vectors {
			t.vectors[j] = make([]T, min(span, taskDepth))
		}
		for task := lo; task < hi; task++ {
			matrix, top := task/tasks, task%tasks*lines
			t.Lines, t.sums = min(lines, many.Lines-top), out[matrix*size+top*lineStep:]
			for j := 0; j < few.Lines; j += lineStep {
				clear(t.sums[j*vectorStep:][:t.Lines*lineStep])
			}
			for k, end := matrix/batches*span, min((matrix/batches+1)*span, p.Depth); k < end; k += taskDepth {
				depth := min(taskDepth, end-k)
				for j := range few.Lines {
					pack(t.vectors[j], b, starts[matrix%batches*2+1-side]+j*few.Apart+k*few.Step, Factor{Step: few.Step}, 1, 1, depth)
				}
				t.add(a, starts[matrix%batches*2+side]+top*many.Apart+k*many.Step, depth)
			}
		}
	})
}

// add adds the products of the lines that begin at an element of a.
func (t *thinTask[T]) add(a []T, start, depth int) {
	size := int(unsafe.Sizeof(T(0)))
	group, lines, done := groupBytes/size, 0, 0
	switch {
	case panelBytes == 0:
	case t.Step == 1 && depth >= group:
		done = depth / group * group
		var lanes [8]T
		for i := range t.Lines {
			for j := range t.count {
				[...]func(*byte, *byte, *byte, int){avx2.Dot32, avx2.Dot64}[size/8](address(lanes[:], 0), address(a, start+i*t.Apart), address(t.vectors[j], 0), done*size)
				t.sums[i*t.lineStep+j*t.vectorStep] += (lanes[0] + lanes[1] + (lanes[2] + lanes[3])) + (lanes[4] + lanes[5] + (lanes[6] + lanes[7]))
			}
		}
	case t.Apart == 1 && t.lineStep == 1 && t.Lines >= group:
		lines = t.Lines / group * group
		for k := range depth {
			for j := range t.count {
				[...]func(*byte, *byte, *byte, int){avx2.AddScaled32, avx2.AddScaled64}[size/8](address(t.sums, j*t.vectorStep), address(a, start+k*t.Step), address(t.vectors[j], k), lines*size)
			}
		}
	}
	if done < depth {
		t.addRest(a, start, lines, done, depth)
	}
}

// addRest is add for what is short, or lies in no useful order: from one line on, and from one element of each.
func (t *thinTask[T]) addRest(a []T, start, line, done, depth int) {
	weights := t.weights[:0]
	for k := done; k < depth; k++ {
		weights = append(weights, [Thin]T{t.vectors[0][k], t.vectors[1][k], t.vectors[2][k], t.vectors[3][k]})
	}
	// The vector loop stores over the sums of the next lines, so it leaves the last few.
	if t.weights = weights; panelBytes > 0 && t.whole && line+done == 0 && t.vectorStep == 1 && t.Lines > Thin {
		size := int(unsafe.Sizeof(T(0)))
		line = t.Lines - Thin
		[...]func(*byte, int, *byte, int, int, *byte, int, int){avx2.ShortLines32, avx2.ShortLines64}[size/8](
			address(t.sums, 0), t.lineStep*size, address(a, start), t.Apart*size, t.Step*size, address(weights, 0), depth*Thin*size, line)
		clear(t.sums[line*t.lineStep:][:Thin])
	}
	sums, step, apart, count := t.sums, t.Step, t.vectorStep, t.count
	for i := line; i < t.Lines; i++ {
		var s0, s1, s2, s3 T
		at := start + i*t.Apart + done*step
		for k := range weights {
			x, w := a[at], &weights[k]
			s0, s1, s2, s3, at = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3], at+step
		}
		switch to := i * t.lineStep; count {
		case 4:
			sums[to+3*apart] += s3
			fallthrough
		case 3:
			sums[to+2*apart] += s2
			fallthrough
		case 2:
			sums[to+apart] += s1
			fallthrough
		default:
			sums[to] += s0
		}
	}
}
