package core

import (
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Arrays never change, so each write gives a new one. A loop of small writes would copy the array for each; instead they
// are listed in a journal, and the copy is made when the array is needed whole.

// A journal is an array and writes to it. It only grows, so the drafts that share it never change.
type journal struct {
	sync.Mutex
	base    *Array
	writes  []write
	latest  map[int]int // for each place, how many writes there are up to its last
	singles int         // so many of the first writes are of one element
	weight  int         // the bytes that the writes take
	drafts  int
	reach   Reach // of all the writes
}

// A Reach is the places from First to Last, in row-major order.
type Reach struct{ First, Last int }

func (r Reach) meets(other Reach) bool { return r.First <= other.Last && other.First <= r.Last }

// A draft is the values of an array that has no node yet: a journal's after some of its writes.
type draft struct {
	*journal
	length int
}

// An Element is the bytes of one, of any type.
type Element [16]byte

// A write is of one element, or else of values at places.
type write struct {
	reach   Reach
	element Element
	earlier int // the journal's latest for the place, before this write

	places, values *Array
	distinct       bool
}

// writeBytes is about what a journal takes for a write.
const writeBytes = 96

// WithElement returns the array with another element at a place in its row-major order.
func (a *Array) WithElement(place int, e Element) *Array {
	return a.with(write{reach: Reach{place, place}, element: e}, writeBytes)
}

// WithValues returns the array with values of its type at int64 places within a reach. Of equal places the last wins;
// distinct says that there are none. It takes both arrays over.
func (a *Array) WithValues(places, values *Array, reach Reach, distinct bool) *Array {
	Compute(places, values) // or they would hold on to what they are made of
	return a.with(write{reach: reach, places: places, values: values, distinct: distinct}, 8*writeBytes+places.header.Bytes()+values.header.Bytes())
}

func (a *Array) with(w write, weight int) *Array {
	d := a.draft.Load()
	if d != nil {
		d = d.extend(w, weight)
	}
	if d == nil {
		d = (&draft{journal: &journal{base: Hand(a.live()), latest: map[int]int{}, reach: w.reach}}).extend(w, weight)
	}
	asked.Add(1)
	out := &Array{header: a.header}
	out.draft.Store(d)
	d.Lock()
	full := d.weight > max(a.header.Bytes(), large)
	d.Unlock()
	if full { // so one copy pays for writes that take as much memory
		out.settle()
	}
	return out
}

// extend returns the draft with one more write, or nil if the journal has gone on without it.
func (d *draft) extend(w write, weight int) *draft {
	d.Lock()
	defer d.Unlock()
	if d.length < len(d.writes) || d.base == nil {
		return nil
	}
	if w.places == nil && d.singles == d.length {
		d.singles++
		w.earlier, d.latest[w.reach.First] = d.latest[w.reach.First], d.singles
	}
	d.reach = Reach{min(d.reach.First, w.reach.First), max(d.reach.Last, w.reach.Last)}
	d.writes, d.weight, d.drafts = append(d.writes, w), d.weight+weight, d.drafts+1
	return &draft{d.journal, d.length + 1}
}

// Element returns the one at a place in row-major order. After writes of single elements, it copies nothing.
func (a *Array) Element(place int) (e Element) {
	size := a.header.Type.Size()
	if d := a.draft.Load(); d != nil && d.lookUp(place, &e, size) {
		return e
	}
	a.Read(e[:size], place*size)
	return e
}

func (d *draft) lookUp(place int, e *Element, size int) (found bool) {
	d.Lock()
	defer d.Unlock()
	if d.base == nil || d.length > d.singles && d.reach.meets(Reach{place, place}) {
		return false
	}
	n := d.latest[place]
	for n > d.length {
		n = d.writes[n-1].earlier
	}
	if n > 0 {
		*e = d.writes[n-1].element
	} else {
		d.base.Read(e[:size], place*size)
	}
	return true
}

// IsDraft reports whether the array has writes that are yet to be made.
func (a *Array) IsDraft() bool { return a.draft.Load() != nil }

// Unwritten returns an array, for the caller to free, that has the same elements within a reach.
// If no pending write goes there, it is one that need not be copied.
func (a *Array) Unwritten(reach Reach) *Array {
	if d := a.draft.Load(); d != nil {
		if base := d.baseWithin(reach); base != nil {
			return base
		}
	}
	return Hand(a.live())
}

func (d *draft) baseWithin(reach Reach) *Array {
	d.Lock()
	defer d.Unlock()
	if d.base == nil || d.reach.meets(reach) {
		return nil
	}
	return Hand(d.base.live())
}

// settle gives a draft its node.
func (a *Array) settle() {
	a.endDraft(func(d *draft) {
		out := d.base.copied()
		for rest := d.writes[:d.length]; len(rest) > 0; {
			n := slices.IndexFunc(rest, func(w write) bool { return w.places != nil })
			switch {
			case n == 0:
				out.scatter(rest[0].places, rest[0].values, rest[0].distinct)
				n = 1
			case n < 0:
				n = len(rest)
				fallthrough
			default:
				out.writeElements(rest[:n])
			}
			rest = rest[n:]
		}
		a.node.Store(out.Node())
	})
}

// endDraft calls last, if the array is a draft, and then lets go of the journal.
func (a *Array) endDraft(last func(*draft)) {
	d := a.draft.Load()
	if d == nil {
		return
	}
	d.Lock()
	defer d.Unlock()
	if a.draft.Load() == nil {
		return
	}
	last(d)
	a.draft.Store(nil)
	if d.drafts--; d.drafts > 0 {
		return
	}
	d.base.Free()
	d.base = nil
	for _, w := range d.writes {
		if w.places != nil {
			w.places.Free()
			w.values.Free()
		}
	}
}

// writeElements makes some writes of single elements, in an array that nothing else uses yet.
func (a *Array) writeElements(writes []write) {
	d, size := a.header.Device, a.header.Type.Size()
	if d.stream == nil {
		host := a.Block().Host
		for i := range writes {
			copy(host[writes[i].reach.First*size:], writes[i].element[:size])
		}
		return
	}
	var where []int64
	var what []byte
	seen := map[int]bool{}
	for _, w := range slices.Backward(writes) {
		if place := w.reach.First; !seen[place] {
			seen[place], where, what = true, append(where, int64(place)), append(what, w.element[:size]...)
		}
	}
	places, values := d.Empty(int64Type, []int{len(where)}), d.Empty(a.header.Type, []int{len(where)})
	defer places.Free()
	defer values.Free()
	places.Write(numeric.Cast[byte](where))
	values.Write(what)
	a.scatter(places, values, true)
}

// Element returns the number of a node from [Device.Scalar].
func (n *Node) Element() (e Element) {
	size := n.Type.Part().Size()
	for i := range n.Type.Size() {
		e[i] = byte(n.bits[i/size] >> (8 * (i % size)))
	}
	return e
}
