package gpu

import "github.com/gopherscope/gopherscope/cuda/launch"

// kernels is what a device does for this package. The methods are named after the kernels of cuda/elementwise.cu,
// layout.cu and reduce.cu, which say what each computes. Callers have checked all shapes and types.
type kernels interface {
	write(dst *Array, src []byte)
	read(dst []byte, src *Array)
	zero(out *Array)

	copyView(out *Array, a view)
	choose(out *Array, mask, a, b view)
	arithmetic(op launch.Op, out *Array, a, b view)
	binaryMath(op launch.Op, out *Array, a, b view)
	compare(op launch.Op, in DType, out *Array, a, b view)
	unary(op launch.Op, out *Array, a view)
	polar(op launch.Op, out, a *Array)

	generate(kind launch.Sequence, out *Array, seed uint64)
	place(out *Array, offset int, in *Array, width, pitch int)
	swapAxes(out, in *Array, batches, rows, columns int)
	take(out, in, index *Array, length, inner int)

	// split chooses how many parts each line is reduced to in one pass.
	split(outer, n, inner int) lines
	sum(out, in *Array, l lines)
	sumSquares(out, in, centre *Array, l lines)
	sumProducts(out, in, other *Array, l lines)
	extreme(values, positions, in, earlier *Array, largest bool, l lines)
	cumulate(out, in, totals *Array, l lines)
	histogram(counts, in *Array, low, high float64)
	countDigits(counts, in *Array, prefix uint64, known int)
}

// lines views an array as (outer, n, inner), with the middle axis cut into parts.
// Where span is not 0, each part is a run of span elements.
type lines struct{ outer, n, inner, parts, span int }

// A view says where each element of a result lies in an operand.
type view struct {
	array         *Array // nil for a constant
	constant      []byte // one element of the type computed in
	offset        int
	shape, stride []int // of the result, fastest axis first; nil where element i is at i
}

func (a *Array) whole() view { return view{array: a} }

// strided returns the view with the given result shape and strides, slowest axis first, with axes merged where they can be.
func (a *Array) strided(offset int, shape, stride []int) view {
	v := view{array: a, offset: offset}
	for i := len(shape) - 1; i >= 0; i-- {
		last := len(v.shape) - 1
		switch {
		case shape[i] == 1:
		case last >= 0 && stride[i] == v.stride[last]*v.shape[last]:
			v.shape[last] *= shape[i]
		default:
			v.shape, v.stride = append(v.shape, shape[i]), append(v.stride, stride[i])
		}
	}
	if len(v.shape) == 1 && v.stride[0] == 1 {
		v.shape, v.stride = nil, nil
	}
	return v
}

func (a *Array) strides() []int {
	stride, step := make([]int, len(a.shape)), 1
	for i := len(stride) - 1; i >= 0; i-- {
		stride[i], step = step, step*a.shape[i]
	}
	return stride
}

// around returns the number of elements before, along and after an axis.
func (a *Array) around(axis int) (outer, n, inner int) {
	return countElements(a.shape[:axis]), a.shape[axis], countElements(a.shape[axis+1:])
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
