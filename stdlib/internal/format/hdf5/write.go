package hdf5

import (
	"encoding/binary"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// An Item is a group, a dataset or an attribute to write.
type Item struct {
	Name       string
	Attributes []*Item

	Members []*Item // not nil for a group

	Shape      []int
	Type       gpu.DType
	Parts      [2]string // the names of a complex number's
	Data       []byte    // of an attribute; that of a dataset follows the head
	Text       string    // in place of numbers
	References []*Item   // in place of numbers; each comes earlier in the file's order

	address int
}

// A head is all of a file but its datasets' values, in the form that HDF5 1.8 and later read.
type head struct {
	data     []byte
	end      int // of the values so far
	datasets []*Item
}

// Head returns the start of a file, after a user block of a size, and the datasets whose values must follow it.
func Head(root *Item, userBlock int) (start []byte, datasets []*Item) {
	const superblock = 48
	h := new(head)
	for range 2 { // the first round finds where the values start
		h = &head{data: make([]byte, superblock), end: len(h.data)}
		h.object(root)
	}
	copy(h.data, sealed(put([]byte(signature+"\x02\x08\x08\x00"), 8, userBlock, nowhere, userBlock+h.end, root.address)))
	return h.data, h.datasets
}

// put appends numbers of a size.
func put(b []byte, size int, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.LittleEndian.AppendUint64(b, uint64(n))[:len(b)+size]
	}
	return b
}

func sealed(b []byte) []byte { return binary.LittleEndian.AppendUint32(b, checksum(b)) }

func (h *head) object(item *Item) {
	var messages []byte
	add := func(kind byte, data []byte) {
		messages = append(append(put(append(messages, kind), 2, len(data)), 0), data...)
	}
	if item.Members != nil {
		add(msgLinkInfo, put([]byte{0, 0}, 8, nowhere, nowhere))
		add(msgGroupInfo, []byte{0, 0})
		for _, member := range item.Members {
			h.object(member)
			add(msgLink, put(append(put([]byte{1, 1}, 2, len(member.Name)), member.Name...), 8, member.address))
		}
	} else {
		const lateAndIfSet = 2 | 2<<2 // when space is allocated and filled
		address, size := h.end, chunks.Count(item.Shape)*item.Type.Size()
		if item.References != nil {
			address, size = len(h.data), 8*len(item.References)
			for _, to := range item.References {
				h.data = put(h.data, 8, to.address)
			}
		} else if h.end, h.datasets = h.end+size, append(h.datasets, item); size == 0 {
			address = nowhere
		}
		add(msgDataspace, item.dataspace())
		add(msgDatatype, item.datatype())
		add(msgFill, []byte{3, lateAndIfSet})
		add(msgLayout, put([]byte{3, layoutContiguous}, 8, address, size))
	}
	for _, a := range item.Attributes {
		datatype, dataspace := a.datatype(), a.dataspace()
		add(msgAttribute, slices.Concat(put([]byte{2, 0}, 2, len(a.Name)+1, len(datatype), len(dataspace)), []byte(a.Name+"\x00"), datatype, dataspace, a.Data, []byte(a.Text)))
	}
	item.address = len(h.data)
	h.data = append(h.data, sealed(append(put([]byte("OHDR\x02\x02"), 4, len(messages)), messages...))...)
}

func (item *Item) dataspace() []byte {
	return put([]byte{2, byte(len(item.Shape)), 0, byte(min(len(item.Shape), 1))}, 8, item.Shape...)
}

func (item *Item) datatype() []byte {
	start := func(class, flags, size int) []byte { return put(put([]byte{byte(1<<4 | class)}, 3, flags), 4, size) }
	switch t, size := item.Type, item.Type.Size(); {
	case item.Text != "":
		return start(classString, 0, len(item.Text))
	case item.References != nil:
		return start(classReference, 0, 8)
	case dense.IsComplex(t):
		b := start(classCompound, 2, size)
		b[0] = 3<<4 | classCompound
		for k, name := range item.Parts {
			b = slices.Concat(b, []byte(name), []byte{0, byte(k * size / 2)}, (&Item{Type: dense.Part(t)}).datatype())
		}
		return b
	case dense.IsFloat(t):
		const impliedBit = 2 << 4
		mantissa := map[int]int{4: 23, 8: 52}[size]
		exponent := 8*size - 1 - mantissa
		b := put(start(classFloat, impliedBit|(8*size-1)<<8, size), 2, 0, 8*size)
		return put(put(b, 1, mantissa, exponent, 0, mantissa), 4, 1<<(exponent-1)-1)
	case dense.IsSigned(t):
		return put(start(classInteger, 8, size), 2, 0, 8*size)
	default:
		return put(start(classInteger, 0, size), 2, 0, 8*size)
	}
}
