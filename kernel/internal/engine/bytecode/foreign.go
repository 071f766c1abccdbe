package bytecode

import (
	"reflect"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// On amd64 and arm64, Go passes the words of arguments and results in two rows of the processor's registers, floats
// in one and all else in the other, whatever their types. So any function whose operands fit can be called as a
// universal one. See https://go.dev/s/regabi.
const (
	maxWords  = 9
	maxFloats = 6
)

type universal = func(a, b, c, d, e, f, g, h, i uintptr, s, t, u, v, w, x float64) (_, _, _, _, _, _, _, _, _ uintptr, _, _, _, _, _, _ float64)

// A foreign is a call of code that is not the machine's.
type foreign struct {
	typ             reflect.Type
	params, results []*shape
	from            []reg // of each argument
	to              reg

	fits    bool
	in, out row
}

// A row lists the words of the machine's registers that go in the processor's.
type row struct {
	words               [maxWords]reg
	isPointer           [maxWords]bool
	floats              [maxFloats]reg
	numWords, numFloats int
}

var wordsOf = map[class][]reg{
	pointers: {pointerWord}, stringHeaders: {pointerWord, 0}, sliceHeaders: {pointerWord, 0, capacityWord}, interfaces: {headWord, pointerWord},
}

// add reports whether there was room for a value.
func (w *row) add(s *shape, first reg) bool {
	for i, l := range s.leaves {
		if l.class == float32s || l.class == float64s {
			if w.numFloats == maxFloats {
				return false
			}
			w.floats[w.numFloats] = first.plus(i)
			w.numFloats++
			continue
		}
		offsets := wordsOf[l.class]
		if offsets == nil {
			offsets = []reg{0}
		}
		for _, offset := range offsets {
			if w.numWords == maxWords {
				return false
			}
			w.words[w.numWords], w.isPointer[w.numWords] = first.plus(i)+offset, offset < 0
			w.numWords++
		}
	}
	return !s.stacked
}

func (n *foreign) plan() {
	n.fits = true
	for i, s := range n.params {
		n.fits = n.fits && n.in.add(s, n.from[i])
	}
	to := n.to
	for _, s := range n.results {
		n.fits, to = n.fits && n.out.add(s, to), to.plus(len(s.leaves))
	}
}

// call calls a function value. The caller's registers keep the arguments alive. Nothing keeps the results alive until
// they are stored, so there must be no call in between: the collector then takes any word of this frame for a pointer.
//
//go:nocheckptr
//go:norace
func (n *foreign) call(r registers, f unsafe.Pointer) {
	if f == nil {
		panic(guard.NilDereference)
	}
	if !n.fits {
		n.reflect(r, f)
		return
	}
	var (
		a, x, base = &n.in.words, &n.in.floats, r.base
		w          [maxWords]uintptr
		y          [maxFloats]float64
	)
	word := func(i int) uintptr { return *(*uintptr)(r.at(a[i])) }
	w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], y[0], y[1], y[2], y[3], y[4], y[5] = (*(*universal)(unsafe.Pointer(&f)))(
		word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7), word(8),
		*r.float(x[0]), *r.float(x[1]), *r.float(x[2]), *r.float(x[3]), *r.float(x[4]), *r.float(x[5]))
	for i := range n.out.numWords {
		if to := unsafe.Add(base, n.out.words[i]); n.out.isPointer[i] {
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(unsafe.Pointer(&w[i]))
		} else {
			*(*uintptr)(to) = w[i]
		}
	}
	for i := range n.out.numFloats {
		*r.float(n.out.floats[i]) = y[i]
	}
}

func (n *foreign) reflect(r registers, f unsafe.Pointer) {
	args := make([]reflect.Value, len(n.params))
	for i, s := range n.params {
		args[i] = s.reflected(r, n.from[i])
	}
	setReflected(r, n.to, n.results, guard.Call(reflect.ValueOf(pair{descriptor(n.typ), f}.join()), args))
}
