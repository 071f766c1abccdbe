package core

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Block is memory that one or more arrays share. It is either Host or Device.
type Block struct {
	Host   []byte
	Device cuda.Buffer
	own    bool // Host came from NewHost, so it can be used again
	shares atomic.Int32
	born   int64 // by the clock
}

// Blocks from the size reusable up are kept when freed, and large ones are checked against free memory.
const reusable, large = 64 << 10, 1 << 20

// mostSizes bounds the list of spare blocks, where the data decide their sizes.
const mostSizes = 1024

// spare holds freed blocks until the next collection. Reusing one saves clearing it and faulting its pages in.
var spare struct {
	sync.Mutex
	bySize map[int][]weak.Pointer[byte]
}

// NewHost returns host memory, aligned for any element type, with arbitrary contents.
func NewHost(bytes int) (*Block, error) {
	if bytes < reusable {
		return &Block{Host: numeric.Cast[byte](make([]uint64, (bytes+7)/8))[:bytes]}, nil
	}
	if p := reuse(bytes); p != nil {
		return &Block{Host: unsafe.Slice(p, bytes), own: true}, nil
	}
	// Go ends the process when an allocation fails, so ask first.
	if sizes, short := errors.AsType[memory.Shortage](memory.Ask(bytes)); short {
		return nil, errors.New("out of host memory: " + string(sizes))
	}
	return &Block{Host: takePages(bytes), own: true}, nil
}

func reuse(bytes int) *byte {
	spare.Lock()
	defer spare.Unlock()
	for list := spare.bySize[bytes]; len(list) > 0; list = list[:len(list)-1] {
		if p := list[len(list)-1].Value(); p != nil {
			spare.bySize[bytes] = list[:len(list)-1]
			return p
		}
	}
	delete(spare.bySize, bytes)
	return nil
}

// Share records one more user of the block.
func (b *Block) Share() *Block {
	b.shares.Add(1)
	return b
}

// Release records one user fewer, and frees the memory after the last.
func (b *Block) Release() {
	if b.shares.Add(-1) >= 0 {
		return
	}
	b.Device.Free()
	if b.own {
		spare.Lock()
		defer spare.Unlock()
		if spare.bySize == nil || len(spare.bySize) > mostSizes {
			spare.bySize = map[int][]weak.Pointer[byte]{}
		}
		spare.bySize[len(b.Host)] = append(spare.bySize[len(b.Host)], weak.Make(&b.Host[0]))
	}
}
