package cpu

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/cpu/internal/x86"
	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A folder keeps the results so far of one output, for some lines. A block's values have the shape (lines, n, inner).
type folder struct {
	accumulator
	convert ir.Loop // to the type of the output, or nil
	divided []float64
}

type accumulator interface {
	reset(results int)
	resume(totals unsafe.Pointer, first, results int)
	add(values unsafe.Pointer, lines, n, inner, turn int)
	running(values unsafe.Pointer, lines, n, inner int) unsafe.Pointer
	results() unsafe.Pointer
}

func newFolder(out ir.Output, a ir.Access, lanes int) (f folder) {
	from := out.Parts[0].Type
	if out.Fold != ir.NoFold {
		f.accumulator = [...]func(ir.Fold, ir.Type, int) accumulator{
			ir.Int32: newFolds[int32], ir.Uint32: newFolds[uint32], ir.Int64: newFolds[int64], ir.Uint64: newFolds[uint64],
			ir.Float32: newFolds[float32], ir.Float64: newFolds[float64],
		}[from](out.Fold, from, lanes)
	}
	if out.Fold.Finds() {
		from = ir.Int32
	}
	if out.Divisor != 0 {
		f.divided, from = make([]float64, lanes), ir.Float64
	}
	if from != a.Type {
		f.convert = (&ir.Value{Type: a.Type, Op: ir.Convert, Args: []*ir.Value{{Type: from}}}).Loop()
	}
	return f
}

// store writes n results of one part of an output, from the given one on.
func (f folder) store(m *machine, output, part, first int, results unsafe.Pointer, n int) {
	out := &m.outputs[output]
	if divisor := float64(out.Divisor); divisor != 0 {
		if out.Parts[0].Type == ir.Float64 {
			copy(f.divided, view[float64](results, n))
		} else {
			for i, sum := range view[int64](results, n) {
				f.divided[i] = float64(sum)
			}
		}
		for i := range n {
			f.divided[i] /= divisor
		}
		results = unsafe.Pointer(&f.divided[0])
	}
	a := &m.accesses[out.Access]
	if to := unsafe.Add(m.buffers[a.Buffer], (first*a.Parts+part)*a.Type.Size()); f.convert != nil {
		m.operands[0] = results
		f.convert(to, m.operands, allActive[:n])
	} else {
		moversOf(a.Type).line(to, a.Parts, results, 1, n)
	}
}

// folds is the accumulator of one type.
type folds[T x86.Real] struct {
	op        ir.Op
	finds     bool
	identity  T
	vector    *x86.Folder
	best, out []T
	at        []int32
}

var vectorFolders sync.Map // by operation and type

func newFolds[T x86.Real](fold ir.Fold, t ir.Type, lanes int) accumulator {
	bits := fold.Identity(t)
	f := &folds[T]{op: fold.Op(), finds: fold.Finds(), identity: *(*T)(unsafe.Pointer(&bits)), best: make([]T, lanes), at: make([]int32, lanes)}
	if native() {
		key := [2]int{int(f.op), int(t)}
		known, ok := vectorFolders.Load(key)
		if !ok {
			known, _ = vectorFolders.LoadOrStore(key, x86.NewFolder(f.op, t))
		}
		f.vector = known.(*x86.Folder)
	}
	return f
}

func (f *folds[T]) reset(results int) {
	for i := range results {
		f.best[i], f.at[i] = f.identity, 0
	}
}

func (f *folds[T]) resume(totals unsafe.Pointer, first, results int) {
	copy(f.best, unsafe.Slice(element[T](totals, first), results))
}

func (f *folds[T]) results() unsafe.Pointer {
	if f.finds {
		return unsafe.Pointer(&f.at[0])
	}
	return unsafe.Pointer(&f.best[0])
}

func isNaN[T x86.Real](x T) bool { return x != x } //nolint:gocritic // that is what NaN is

// beats reports whether x takes the place of an extreme that came before it.
func (f *folds[T]) beats(x, best T) bool {
	stays := f.op == ir.Max && x <= best || f.op == ir.Min && x >= best || isNaN(best)
	return !stays
}

// over returns the fold of result and every step-th value.
func (f *folds[T]) over(result T, values []T, step int) T {
	switch f.op {
	case ir.Add:
		i := 0
		if f.vector == nil { // four sums do not wait for each other, and round less
			var a, b, c, d T
			for ; i+3*step < len(values); i += 4 * step {
				a, b, c, d = a+values[i], b+values[i+step], c+values[i+2*step], d+values[i+3*step]
			}
			result += a + b + (c + d)
		}
		for ; i < len(values); i += step {
			result += values[i]
		}
	case ir.Mul:
		for i := 0; i < len(values); i += step {
			result *= values[i]
		}
	case ir.Min:
		for i := 0; i < len(values); i += step {
			result = min(result, values[i])
		}
	default:
		for i := 0; i < len(values); i += step {
			result = max(result, values[i])
		}
	}
	return result
}

func (f *folds[T]) add(p unsafe.Pointer, lines, n, inner, turn int) {
	values, whole := view[T](p, lines*n*inner), 0
	if f.vector != nil && inner == 1 {
		whole = n &^ (x86.FoldBytes/int(unsafe.Sizeof(f.identity)) - 1)
	}
	for line := range lines {
		for i := range inner {
			r, all, result := line*inner+i, values[line*n*inner+i:(line+1)*n*inner], f.identity
			if whole > 0 {
				result = x86.Fold(f.vector, result, all[:whole])
			}
			switch result = f.over(result, all[whole:], inner); {
			case !f.finds:
				f.best[r] = f.over(f.best[r], []T{result}, 1)
			case f.beats(result, f.best[r]):
				k := 0
				if whole > 0 && !isNaN(result) {
					k = x86.Skip(f.vector, result, all[:whole])
				}
				for all[k*inner] != result && !isNaN(all[k*inner]) {
					k++
				}
				f.best[r], f.at[r] = result, int32(turn+k)
			}
		}
	}
}

// running returns the running sums.
func (f *folds[T]) running(p unsafe.Pointer, lines, n, inner int) unsafe.Pointer {
	values := view[T](p, lines*n*inner)
	f.out = slices.Grow(f.out[:0], len(values))[:len(values)]
	for line := range lines {
		in, out := values[line*n*inner:][:n*inner], f.out[line*n*inner:][:n*inner]
		for i := range inner {
			sum := f.best[line*inner+i]
			for k := i; k < len(in); k += inner {
				sum += in[k]
				out[k] = sum
			}
			f.best[line*inner+i] = sum
		}
	}
	return unsafe.Pointer(&f.out[0])
}
