package ptx

import (
	"math/bits"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

const (
	threads = 256
	warp    = 32
	// rowPack is how many neighbours along a row a thread takes together. It is fixed, since the order of additions follows from it.
	rowPack = 4
)

func log2(n int) int { return bits.Len(uint(n - 1)) } // rounded up

// Split returns the order and the parts in which a GPU folds or scans lines. Its numbers are constants, so that every GPU
// adds in the same order.
func Split(outer, n, inner int, scan bool) ir.Lines {
	const narrow, shortest = 16, 32
	l := ir.Lines{Order: ir.Rows, Outer: outer, N: n, Inner: inner}
	span, enough := 1<<14, 1<<11 // a block's part, and the lines that keep a GPU busy without parts
	if scan {
		span, enough = 1<<11, 1<<12 // a warp's
	}
	if inner < narrow && (!scan || inner == 1) {
		if l.Span = min(n, span); outer*inner >= enough {
			l.Span = min(n, 1<<30)
		}
		return l
	}
	wanted := 1 << 16 // threads
	if scan {
		wanted = 1 << 14 // since parts cost a second reading
	}
	l.Order, l.Span = ir.Columns, numeric.CeilDiv(n, min(numeric.CeilDiv(wanted, outer*numeric.CeilDiv(inner, 4)), numeric.CeilDiv(n, shortest)))
	return l
}

// A course is how a place goes along the last axis.
type course int

const (
	winding  course = iota
	still           // it does not depend on that axis
	unit            // it goes up by 1
	straight        // so it does through all the elements
)

// A route is an access's place as the code has it.
type route struct {
	course
	terms  []int // among the layout's
	offset int
	bends  bool // a term has several pieces, and the offset has been added to those
	tiled  bool // it is read through shared memory
}

// A layout says which thread takes which of a kernel's elements. A thread takes some packs of neighbours at a time,
// each with one instruction for each access if they are aligned.
type layout struct {
	*ir.Kernel
	terms       []ir.Term
	routes      []route // by access
	wide        bool    // indices need 64 bits
	pack, packs int
	tile        int // the axis along which tiles are read, or -1

	// The code does not depend on these.
	aligned bool
	team    int // the threads of a part of a row
	height  int // of a tile
	blocks  int
}

func newLayout(k *ir.Kernel) *layout {
	const narrowest = 1<<31 - 1<<20
	l := &layout{Kernel: k, wide: k.Len > narrowest}
	for _, a := range k.Accesses {
		l.routes = append(l.routes, l.route(a.Place))
		l.wide = l.wide || l.reach(a.Place) > narrowest
	}
	l.choosePacks()
	l.aligned = l.isAligned()
	switch lines := k.Lines; {
	case lines.Order == ir.Rows:
		each := rowPack * 4
		if l.scans() {
			each = rowPack
		}
		if l.team = min(1<<log2(numeric.CeilDiv(lines.Span, each)), warp); lines.Span >= threads*each && !l.scans() {
			l.team = threads
		}
		// A smaller team idles less at the end of an awkward length.
		for l.team > 8 && l.team <= warp && 4*numeric.CeilDiv(lines.Span, l.team*each)*l.team*each > 5*lines.Span {
			l.team /= 2
		}
		l.blocks = numeric.CeilDiv(lines.Outer*lines.Parts()*lines.Inner, threads/l.team)
	case lines.Order == ir.Columns:
		l.blocks = numeric.CeilDiv(lines.Outer*lines.Parts()*numeric.CeilDiv(lines.Inner, l.pack), threads)
	case l.tile >= 0:
		rows, columns := k.Shape[l.tile], k.Shape[l.last()]
		l.height = min(1<<log2(rows), warp)
		l.blocks = k.Len / rows / columns * numeric.CeilDiv(rows, l.height) * numeric.CeilDiv(columns, l.width())
	default:
		l.blocks = numeric.CeilDiv(k.Len, threads*l.pack*l.packs)
	}
	l.wide = l.wide || l.blocks > narrowest/threads
	return l
}

func (l *layout) last() int   { return len(l.Shape) - 1 }
func (l *layout) width() int  { return threads * l.packs / l.height } // of a tile
func (l *layout) scans() bool { return !l.Outputs[0].PerLine && l.Lines.Order != ir.Each }

// reach returns a bound on the size of a place.
func (l *layout) reach(p ir.Place) int {
	sum := max(p.Offset, -p.Offset)
	for _, t := range p.Terms {
		most := 0
		for k, piece := range t.Path {
			first, last := piece.At(piece.From), piece.At(t.Path.End(k, l.Shape[t.Axis])-1)
			most = max(most, first, -first, last, -last)
		}
		sum += most
	}
	return sum
}

func (l *layout) route(p ir.Place) route {
	r := route{offset: p.Offset}
	for _, t := range p.Terms {
		if len(t.Path) > 1 {
			t.Path = slices.Clone(t.Path)
			for k := range t.Path {
				t.Path[k].Base += r.offset
			}
			r.offset, r.bends = 0, true
		}
		i := slices.IndexFunc(l.terms, t.Equal)
		if i < 0 {
			i, l.terms = len(l.terms), append(l.terms, t)
		}
		r.terms = append(r.terms, i)
	}
	switch across := p.On(l.last()); {
	case len(across) > 1:
	case across[0].Stride == 0:
		r.course = still
	case slices.EqualFunc(p.Terms, ir.Flat(l.Shape).Terms, ir.Term.Equal):
		r.course = straight
	case across[0].Stride == 1:
		r.course = unit
	}
	return r
}

// weight estimates the instructions for one element.
func (l *layout) weight() (sum int) {
	for _, v := range l.Values {
		switch {
		case v.Op == ir.Call:
			sum += 15
		case v.Op == ir.Div || v.Op == ir.Rem || v.Op == ir.Sqrt || v.Op == ir.Neighbour:
			sum += 8
		case v.Op != ir.Constant && v.Op != ir.Argument:
			sum++
		}
	}
	return sum
}

// choosePacks gives a thread enough elements to keep loads in flight, and few enough to keep the code short.
func (l *layout) choosePacks() {
	const light, medium, heavy, manyAccesses, inFlight = 40, 100, 400, 32, 64
	weight, smallest, largest, bytes, strided := l.weight(), 16, 1, 0, false
	for i, a := range l.Accesses {
		if a.Buffer >= 0 && l.routes[i].course >= unit {
			smallest, largest = min(smallest, a.Bytes()), max(largest, a.Bytes())
			bytes += a.Bytes()
		}
		strided = strided || a.Buffer >= 0 && slices.ContainsFunc(a.On(l.last()), func(p ir.Piece) bool { return p.Stride > 1 || p.Stride < -1 })
	}
	several := 1 << log2(numeric.CeilDiv(inFlight, 4*max(bytes, 1))) // packs of 4 in a loop
	l.pack, l.packs, l.tile = max(16/largest, 4/smallest), 1, -1
	if weight <= light {
		l.packs = 2
	}
	switch alone := weight > heavy || l.Loops || len(l.Accesses) > manyAccesses; {
	case l.Lines.Brief && !l.scans():
		l.pack, l.packs = 1, 4
	case l.Lines.Order == ir.Rows:
		if l.pack, l.packs = rowPack, min(l.packs*l.packs, several); l.scans() {
			l.packs = 1
		}
	case alone || l.Len == 1:
		l.pack, l.packs = 1, 1
	case l.Lines.Order == ir.Columns:
		if l.pack, l.packs = 4, min(l.packs*l.packs, several); strided || len(l.Blocks) > 1 {
			l.pack, l.packs = 1, 2*l.packs
		}
	case strided || smallest > largest:
		l.pack, l.packs = 1, 4*l.packs
		l.chooseTile()
	case l.pack > 4 && weight > medium:
		l.pack = 4
	case l.pack*bytes >= 24 || l.pack > 4 || weight > light/4:
		l.packs = 1
	}
}

// tileRoom is the elements that a tile takes in shared memory, with the padding that keeps a column out of one bank.
func (l *layout) tileRoom() int { return threads*l.packs + warp }

func (l *layout) chooseTile() {
	room := 40 << 10
	axis := l.TileAxis()
	for _, v := range l.Values {
		if v.Op != ir.Read || axis < 0 || l.routes[v.Index].tiled {
			continue
		}
		if a := l.Accesses[v.Index]; l.Crossed(a) == axis && a.Bytes()*l.tileRoom() <= room {
			l.tile, l.routes[v.Index].tiled, room = axis, true, room-a.Bytes()*l.tileRoom()
		}
	}
}

// evenRows reports whether each line starts at a multiple of rowPack, and has its elements side by side.
func (l *layout) evenRows() bool {
	return l.Lines.Inner == 1 && (l.Lines.Outer == 1 || l.Lines.N%rowPack == 0)
}

// isAligned reports whether every pack lies within a row, and starts at a multiple of its length in each access.
func (l *layout) isAligned() bool {
	whole := func(n int) bool { return n%l.pack == 0 }
	switch lines := l.Lines; {
	case len(l.Shape) > 1 && !whole(l.Shape[l.last()]),
		lines.Order == ir.Columns && !whole(lines.Inner),
		lines.Order == ir.Rows && !l.evenRows():
		return false
	}
	for i, a := range l.Accesses {
		if a.Buffer < 0 || l.routes[i].course < unit {
			continue
		}
		odd := func(t ir.Term) bool {
			return t.Axis != l.last() && slices.ContainsFunc(t.Path, func(p ir.Piece) bool { return !whole(p.Base) || !whole(p.Stride) })
		}
		if !whole(a.Offset) || slices.ContainsFunc(a.Terms, odd) {
			return false
		}
	}
	return true
}

// key returns all that the code depends on.
func (l *layout) key() ir.Key {
	key := l.Key()
	key.Add(l.Buffers, len(l.Shape), l.pack, l.packs, l.tile)
	key.Flag(l.wide)
	for _, r := range l.routes {
		key.Add(int(r.course), len(r.terms))
		key.Add(r.terms...)
		key.Flag(r.tiled)
	}
	for _, t := range l.terms {
		key.Add(t.Axis, len(t.Path))
	}
	return key
}
