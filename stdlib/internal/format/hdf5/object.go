package hdf5

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// The kinds of message in an object's header.
const (
	msgDataspace     = 1
	msgLinkInfo      = 2
	msgDatatype      = 3
	msgOldFill       = 4
	msgFill          = 5
	msgLink          = 6
	msgExternalFiles = 7
	msgLayout        = 8
	msgGroupInfo     = 10
	msgFilters       = 11
	msgAttribute     = 12
	msgSharedTable   = 15
	msgContinuation  = 16
	msgSymbolTable   = 17
	msgAttributeInfo = 21
)

const isShared = 2 // a flag of a message

type message struct {
	kind, flags int
	data        []byte
}

// An Object is a group, a dataset or a named type.
type Object struct {
	f          *File
	messages   []message
	links      map[string]link
	attributes map[string]*Dataset
	dataset    *Dataset
}

func (f *File) object(address int) *Object {
	if o := f.objects[address]; o != nil {
		return o
	}
	const what = "the header of an object"
	c, o := f.read(address, 8, what), &Object{f: f}
	modern, prefix, flags := string(c.data[:4]) == "OHDR", 8, int(c.data[5])
	if modern {
		start, width := 6+flags>>5&1*16+flags>>4&1*4, 1<<(flags&3)
		size := f.read(address+start, width, what).number(width)
		c, prefix = f.read(address, start+width+size+4, what).verify().skip(start+width), 4+flags>>2&1*2
	} else {
		need(c.data[0] == 1, what)
		c = f.read(address+16, f.read(address+8, 4, what).number(4), what)
	}
	seen := map[int]bool{}
	for blocks := []*cursor{c}; len(blocks) > 0; blocks = blocks[1:] {
		for c := blocks[0]; c.left() >= prefix; {
			head, width := f.over(c.bytes(prefix), what), 2
			if modern {
				width = 1
			}
			kind, size, flags := head.number(width), head.number(2), head.number(1)
			if data := c.bytes(size); kind == msgContinuation {
				m := f.over(data, what)
				address, size := m.address(), m.length()
				need(!seen[address], what+", which loops")
				if seen[address] = true; modern {
					blocks = append(blocks, f.block(address, size, "OCHK", what).verify())
				} else {
					blocks = append(blocks, f.read(address, size, what))
				}
			} else if kind != 0 {
				o.messages = append(o.messages, message{kind, flags, data})
			}
		}
	}
	f.objects[address] = o
	return o
}

func (o *Object) find(kind int) (message, bool) {
	if i := slices.IndexFunc(o.messages, func(m message) bool { return m.kind == kind }); i >= 0 {
		return o.messages[i], true
	}
	return message{}, false
}

// message returns the first of a kind, or nil.
func (o *Object) message(kind int, what string) *cursor {
	if m, ok := o.find(kind); ok {
		return o.f.content(m, what)
	}
	return nil
}

// content returns what a message says, which a shared one leaves to another object or to a heap.
func (f *File) content(m message, what string) *cursor {
	c := f.over(m.data, what)
	if m.flags&isShared == 0 {
		return c
	}
	const inHeap = 1
	switch version, where := c.number(1), c.number(1); {
	case version == 1:
		c.skip(6 + f.lengths)
	case version == 3 && where == inHeap:
		return f.over(f.sharedHeap(m.kind).object(c.bytes(8)), what)
	}
	m, ok := f.object(c.address()).find(m.kind)
	need(ok && m.flags&isShared == 0, what)
	return f.over(m.data, what)
}

// sharedHeap returns the heap of the shared messages of a kind.
func (f *File) sharedHeap(kind int) *fractalHeap {
	const what = "the table of shared messages"
	m, _ := f.object(f.extension).find(msgSharedTable)
	c := f.over(m.data, what).skip(1)
	address, count := c.address(), c.number(1)
	for c = f.block(address, 8+count*(14+2*f.offsets), "SMTB", what).verify(); ; {
		kinds, heap := c.skip(2).number(2), c.skip(10+f.offsets).address()
		if kinds>>kind&1 == 1 || kind == msgOldFill && kinds>>msgFill&1 == 1 {
			return f.fractalHeap(heap)
		}
	}
}

// A link leads to an address, or to a path, which may be in another file.
type link struct {
	address    int
	file, path string
}

// IsGroup reports whether the object may have members.
func (o *Object) IsGroup() bool {
	return slices.ContainsFunc(o.messages, func(m message) bool { return m.kind == msgSymbolTable || m.kind == msgLinkInfo })
}

// Members returns the names in a group, in natural order.
func (o *Object) Members() (_ []string, err error) {
	defer catch(&err)
	return slices.SortedFunc(maps.Keys(o.readLinks()), input.Natural), nil
}

func (o *Object) readLinks() map[string]link {
	if o.links != nil {
		return o.links
	}
	links := map[string]link{}
	if c := o.message(msgSymbolTable, "a group"); c != nil {
		o.f.symbolTable(c.address(), c.address(), links)
	}
	o.each(msgLink, msgLinkInfo, "a link", func(c *cursor) {
		const hard, soft, external = 0, 1, 64
		flags := c.skip(1).number(1)
		kind := c.number(flags >> 3 & 1)
		c.skip(flags>>2&1*8 + flags>>4&1)
		switch name := string(c.bytes(c.number(1 << (flags & 3)))); kind {
		case hard:
			links[name] = link{address: c.address()}
		case soft:
			links[name] = link{address: nowhere, path: string(c.bytes(c.number(2)))}
		case external:
			links[name] = link{nowhere, c.skip(3).name(1), c.name(1)}
		}
	})
	delete(links, "")
	o.links = links
	return links
}

// each visits the links or the attributes of an object: those in its header, and those in the heap that another message names.
func (o *Object) each(kind, info int, what string, visit func(*cursor)) {
	for _, m := range o.messages {
		if m.kind == kind {
			visit(o.f.content(m, what))
		}
	}
	c := o.message(info, what)
	if c == nil {
		return
	}
	if tracked := c.skip(1).number(1) & 1; kind == msgLink {
		c.skip(8 * tracked)
	} else {
		c.skip(2 * tracked)
	}
	heap, index := c.address(), c.address()
	if heap == nowhere {
		return
	}
	o.f.btree2(index, func(record *cursor) {
		if kind == msgLink {
			visit(o.f.over(o.f.fractalHeap(heap).object(record.skip(4).bytes(record.left())), what))
		} else if id := record.bytes(8); record.number(1)&isShared != 0 {
			visit(o.f.over(o.f.sharedHeap(kind).object(id), what))
		} else {
			visit(o.f.over(o.f.fractalHeap(heap).object(id), what))
		}
	})
}

// symbolTable reads the links of a group of the old kind.
func (f *File) symbolTable(index, heap int, links map[string]link) {
	const what, softLink = "a group", 2
	c := f.block(heap, 8+2*f.lengths+f.offsets, "HEAP", what).skip(4)
	size := c.length()
	names, total := f.read(c.skip(f.lengths).address(), size, what).data, 0
	name := func(at int) string {
		s := f.over(names, what).skip(at).name(1)
		total += len(s)
		need(total <= size, what)
		return s
	}
	f.btree1(index, f.lengths, func(_ *cursor, address int) {
		count := f.block(address, 8, "SNOD", what).skip(2).number(2)
		for c := f.read(address+8, count*(f.lengths+f.offsets+24), what); c.left() > 0; {
			own, l, cached := name(c.length()), link{address: c.address()}, c.number(4)
			if target := c.skip(4).number(4); cached == softLink {
				l = link{address: nowhere, path: name(target)}
			}
			links[own] = l
			c.skip(12)
		}
	})
}

// Get returns the object at a path from this one, or nil if the path's last name is not there.
// A link that leads nowhere is a [tree.Unread].
func (o *Object) Get(path string) (_ *Object, err error) {
	defer catch(&err)
	return o.get(path, new(0)), nil
}

func (o *Object) get(path string, hops *int) *Object {
	const mostHops = 16 // as in the library
	if strings.HasPrefix(path, "/") {
		o = o.f.Root
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		l, ok := o.readLinks()[name]
		if !ok {
			return nil
		} else if l.path == "" {
			o = o.f.object(l.address)
			continue
		}
		if *hops++; *hops > mostHops {
			check(tree.Unread("it is a link that leads round in a circle"))
		} else if l.file != "" {
			o = o.f.external(l.file).Root
		}
		if o = o.get(l.path, hops); o == nil {
			check(tree.Unread(fmt.Sprintf("it is a link to %.200q, which is missing", l.path)))
		}
	}
	return o
}

func (f *File) external(name string) *File {
	path, err := input.Beside(f.path, name)
	if err != nil {
		check(tree.Unread(err.Error()))
	}
	other, err := open(path, f.family)
	if err != nil {
		check(tree.Unread(fmt.Sprintf("it is a link into %.200q, which is no sound HDF5 file", name)))
	}
	return other
}

// Attributes returns an object's attributes by their names.
func (o *Object) Attributes() (_ map[string]*Dataset, err error) {
	defer catch(&err)
	if o.attributes != nil {
		return o.attributes, nil
	}
	attributes := map[string]*Dataset{}
	o.each(msgAttribute, msgAttributeInfo, "an attribute", func(c *cursor) {
		version, flags, sizes, multiple := c.number(1), c.number(1), []int{c.number(2), c.number(2), c.number(2)}, 1
		switch version {
		case 1:
			flags, multiple = 0, 8
		case 3:
			c.skip(1)
		}
		name, _, _ := strings.Cut(string(c.bytes(padded(sizes[0], multiple))), "\x00")
		datatype := o.f.content(message{msgDatatype, flags & 1 * isShared, c.bytes(padded(sizes[1], multiple))}, c.what)
		dataspace := o.f.content(message{msgDataspace, flags & isShared, c.bytes(padded(sizes[2], multiple))}, c.what)
		d := o.f.newDataset(datatype, dataspace)
		d.compact = c.bytes(c.left())
		attributes[name] = d
	})
	o.attributes = attributes
	return attributes, nil
}
