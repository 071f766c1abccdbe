// Package core is the memory behind a gpu.Array, on the host or on a device.
package core

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/bytesize"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Block is memory that one or more arrays share. It is either Host or Device.
type Block struct {
	Host   []byte
	Device cuda.Buffer
	own    bool // Host came from NewHost, so it can be used again
	shares atomic.Int32
}

// Package gpu sets these, so that package raw can reach what gpu does not export.
// Each any is a *gpu.Array or a *gpu.Device.
var (
	BlockOf  func(array any) *Block
	StreamOf func(device any) *cuda.Stream
	NewArray func(device any, dtype int, shape []int, block *Block) any // with a new block if block is nil
	Tidy     func()

	// ApplyInBrick is gpu.Map, MapReduce or StencilWith for the arrays of a brick.
	ApplyInBrick func(b *Brick, f, combine any, arrays []any) any

	// Percentiles returns those of the n elements in the arrays that each passes to visit.
	Percentiles func(dtype, n int, p []float64, each func(visit func(array any)) error) ([]float64, error)
)

// A Brick is a part of a stream that a function for one element runs on.
type Brick struct {
	Name          string // "Map", "MapReduce" or "Stencil"
	Origin, Shape []int  // Shape is the whole volume's
	Border, Reach int    // of a stencil
}

// Blocks from this size up are checked against free memory, and are kept for reuse when freed.
const large = 1 << 20

// spare holds freed blocks until the next collection. Reusing one saves clearing it and faulting its pages in.
var spare struct {
	sync.Mutex
	bySize map[int][]weak.Pointer[byte]
}

// NewHost returns host memory, aligned for any element type, with arbitrary contents.
func NewHost(bytes int) (*Block, error) {
	if bytes >= large {
		if p := reuse(bytes); p != nil {
			return &Block{Host: unsafe.Slice(p, bytes), own: true}, nil
		}
		// Go ends the process when an allocation fails, so ask first.
		if free, ok := roomFor(bytes); !ok {
			return nil, fmt.Errorf("out of host memory: %s wanted, %s free", bytesize.Format(bytes), bytesize.Format(free))
		}
	}
	host := numeric.Cast[byte](make([]uint64, (bytes+7)/8))[:bytes]
	if bytes >= checkedBytes {
		wantHugePages(host)
	}
	return &Block{Host: host, own: true}, nil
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

// Share records one more array on the block.
func (b *Block) Share() *Block {
	b.shares.Add(1)
	return b
}

// Release records one array fewer, and frees the memory after the last.
func (b *Block) Release() {
	if b.shares.Add(-1) >= 0 {
		return
	}
	b.Device.Free()
	if b.own && len(b.Host) >= large {
		spare.Lock()
		defer spare.Unlock()
		if spare.bySize == nil {
			spare.bySize = map[int][]weak.Pointer[byte]{}
		}
		spare.bySize[len(b.Host)] = append(spare.bySize[len(b.Host)], weak.Make(&b.Host[0]))
	}
}
