package brick

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Store holds a volume between passes, or several layers of the same shape.
type Store struct {
	Type   gpu.DType
	Shape  []int
	layers int // the length of one more axis before the shape, or 0
	*backing
}

// A backing has an array, a scratch file or a source, or after Close none of them.
type backing struct {
	sync.RWMutex // held for reading by whoever uses the contents
	array        *gpu.Array
	file         *os.File
	source       Source
	unpin        func() // if not nil, the GPU can copy the array by itself
}

// A Source reads a volume's file along its first axis.
type Source interface {
	Shape() []int
	Planes(lo, hi int) (*gpu.Array, error) // on the CPU
	Close() error
}

// OfArray returns a store that takes over an array.
func OfArray(a *gpu.Array) *Store {
	return &Store{Type: a.DType(), Shape: a.Shape(), backing: &backing{array: a}}
}

// OfLayers is OfArray for an array whose first axis runs over layers.
func OfLayers(a *gpu.Array) *Store {
	return &Store{a.DType(), a.Shape()[1:], a.Shape()[0], &backing{array: a}}
}

// OfSource returns a store that takes over a source.
func OfSource(t gpu.DType, source Source) *Store {
	return &Store{Type: t, Shape: source.Shape(), backing: &backing{source: source}}
}

// Reshaped returns the same store under another shape with as many elements.
func (s *Store) Reshaped(shape ...int) *Store {
	return &Store{Type: s.Type, Shape: shape, layers: s.layers, backing: s.backing}
}

// Squeezed returns the store without the axes of length 1 that it starts with, so that its planes are small.
func (s *Store) Squeezed() *Store { return s.Reshaped(Squeeze(s.Shape)...) }

// Squeeze leaves out the lengths of 1 that a shape starts with, but for its last.
func Squeeze(shape []int) []int {
	for len(shape) > 1 && shape[0] == 1 {
		shape = shape[1:]
	}
	return shape
}

// Len returns the number of elements in a layer.
func (s *Store) Len() int {
	n, rest := extent(s.Shape)
	return product(n) * rest
}

// Bytes returns the size of the contents.
func (s *Store) Bytes() int { return s.Len() * max(s.layers, 1) * s.Type.Size() }

func (s *Store) voxelBytes() int {
	_, rest := extent(s.Shape)
	return rest * max(s.layers, 1) * s.Type.Size()
}

// shapeOf returns the shape of an array that holds a box of the store.
func (s *Store) shapeOf(b Box) []int {
	if s.layers > 0 {
		return append([]int{s.layers}, OnAxes(s.Shape, b.Size())...)
	}
	return OnAxes(s.Shape, b.Size())
}

// Array returns the contents as an array of the caller's own, or nil if they are in a file.
func (s *Store) Array() *gpu.Array {
	if s.array == nil {
		return nil
	}
	n, _ := extent(s.Shape)
	return s.array.Reshape(s.shapeOf(Box{Hi: n})...)
}

// Device returns where the contents are, or nil if they are in a file.
func (s *Store) Device() *gpu.Device {
	if s.array == nil {
		return nil
	}
	return s.array.Device()
}

// Close gives up the contents. It does nothing for nil.
func (s *Store) Close() error {
	if s == nil {
		return nil
	}
	if !s.TryLock() {
		return errors.New("the stream cannot be closed while it is in use")
	}
	defer s.Unlock()
	return s.release()
}

func (b *backing) release() (err error) {
	if b.unpin != nil {
		b.unpin()
		b.unpin = nil
	}
	b.array.Free()
	if b.file != nil {
		err = b.file.Close()
	} else if b.source != nil {
		err = b.source.Close()
	}
	b.array, b.file, b.source = nil, nil, nil
	return err
}

// use keeps the contents as they are until RUnlock.
func (s *Store) use() error {
	if s.RLock(); s.array == nil && s.file == nil && s.source == nil {
		s.RUnlock()
		return errors.New("the stream was used after Close")
	}
	return nil
}

// newStore returns a store with arbitrary contents. Its file, if it has one, has no name, so that nothing is left behind
// however the program ends.
func (p Place) newStore(t gpu.DType, shape []int, layers int, inMemory bool) (*Store, error) {
	s := &Store{Type: t, Shape: slices.Clone(shape), layers: layers, backing: &backing{}}
	if inMemory || p.keepsInMemory(s.Bytes()) {
		s.array = raw.Empty(gpu.CPU(), t, s.Bytes()/t.Size())
		return s, nil
	}
	var err error
	if s.file, err = os.CreateTemp(p.Scratch, "gopherscope-scratch-"); err != nil {
		return nil, fmt.Errorf("cannot make a scratch file: %w", err)
	}
	if err = errors.Join(os.Remove(s.file.Name()), s.file.Truncate(int64(s.Bytes()))); err != nil {
		return nil, errors.Join(s.scratchFailure(err), s.Close())
	}
	return s, nil
}

func (s *Store) scratchFailure(err error) error {
	return fmt.Errorf("cannot keep %s of scratch; set Scratch or TMPDIR to a folder with room: %w", numeric.ByteSize(s.Bytes()), err)
}

// copyRun moves the bytes at an offset of the store.
func (s *Store) copyRun(data []byte, offset int, write bool) (err error) {
	switch {
	case s.array != nil && write:
		copy(raw.Bytes(s.array)[offset:], data)
	case s.array != nil:
		copy(data, raw.Bytes(s.array)[offset:])
	case write:
		_, err = s.file.WriteAt(data, int64(offset))
	default:
		_, err = s.file.ReadAt(data, int64(offset))
	}
	if err != nil {
		return s.scratchFailure(err)
	}
	return nil
}

// eachRun visits the runs of bytes that lie together both in the store and in a part of a brick's array, which starts at
// an offset of that array. With coreOnly it leaves out the halo.
func (s *Store) eachRun(b Brick, offset, length int, coreOnly bool, visit func(from, to, inStore int)) {
	n, rest := extent(s.Shape)
	size, item, keep := b.Outer.Size(), rest*s.Type.Size(), b.Outer
	if coreOnly {
		keep = b.Core
	}
	rowBytes := size[2] * item
	var from, to, at int // the run so far
	for row := offset / rowBytes; row*rowBytes < offset+length; row++ {
		layer, z, y := row/size[1]/size[0], b.Outer.Lo[0]+row/size[1]%size[0], b.Outer.Lo[1]+row%size[1]
		first := row*rowBytes - offset - b.Outer.Lo[2]*item // where column 0 would lie in the part
		lo, hi := max(first+keep.Lo[2]*item, 0), min(first+keep.Hi[2]*item, length)
		if !keep.Holds(z, y, keep.Lo[2]) || lo >= hi {
			continue
		}
		if place := ((layer*n[0]+z)*n[1]+y)*n[2]*item + lo - first; lo != to || place != at+to-from {
			if from < to {
				visit(from, to, at)
			}
			from, at = lo, place
		}
		to = hi
	}
	if from < to {
		visit(from, to, at)
	}
}

// inPieces calls body for the pieces of data, on all cores.
func inPieces(data []byte, body func(part []byte, offset int)) {
	const piece = 1 << 20
	parallel.For(len(data), piece, func(lo, hi int) { body(data[lo:hi], lo) })
}

// Planes returns a CPU array of the part from lo up to hi along the first axis.
func (s *Store) Planes(lo, hi int) (*gpu.Array, error) {
	if err := s.use(); err != nil {
		return nil, err
	}
	defer s.RUnlock()
	return s.planes(lo, hi)
}

func (s *Store) planes(lo, hi int) (*gpu.Array, error) {
	shape := slices.Concat([]int{hi - lo}, s.Shape[1:])
	if s.source != nil {
		planes := s.source.Shape()[0]
		a, err := s.source.Planes(lo*planes/s.Shape[0], hi*planes/s.Shape[0])
		if err != nil {
			return nil, err
		}
		defer a.Free()
		return a.Reshape(shape...), nil
	}
	a := raw.Empty(gpu.CPU(), s.Type, shape...)
	return a, s.copyRun(raw.Bytes(a), lo*(s.Bytes()/s.Shape[0]), false)
}

// EachSlab calls visit with the store's planes in order, in CPU arrays that it may not keep.
func (p Place) EachSlab(ctx context.Context, s *Store, visit func(slab *gpu.Array, first int) error) error {
	const mostBytes, copies = 32 << 20, 4 // a reader or a writer may hold a few copies of a slab
	step := max(min(p.room()/copies, mostBytes)/(s.Bytes()/s.Shape[0]), 1)
	for lo := 0; lo < s.Shape[0]; lo += step {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		p.tidy()
		slab, err := s.Planes(lo, min(lo+step, s.Shape[0]))
		if err == nil {
			err = visit(slab, lo)
		}
		if slab.Free(); err != nil {
			return err
		}
	}
	return nil
}

// spool copies a source to memory or to scratch, where any box of it can be read.
func (p Place) spool(ctx context.Context, s *Store, inMemory bool) error {
	whole := s.Reshaped(s.source.Shape()...)
	copied, err := p.newStore(s.Type, s.Shape, 0, inMemory)
	if err != nil {
		return err
	}
	defer copied.Close()
	err = p.EachSlab(ctx, whole, func(slab *gpu.Array, first int) error {
		return copied.copyRun(raw.Bytes(slab), first*(s.Bytes()/whole.Shape[0]), true)
	})
	if err != nil {
		return err
	}
	if !s.TryLock() {
		return errors.New("the stream cannot start a pass with a halo inside another pass")
	}
	defer s.Unlock()
	s.array, s.file, s.source, copied.array, copied.file, copied.source = copied.array, copied.file, nil, nil, nil, s.source
	return nil
}

// Load returns the contents on a device.
func (p Place) Load(ctx context.Context, s *Store) (*gpu.Array, error) {
	if err := s.use(); err != nil {
		return nil, err
	}
	a := s.Array()
	if s.RUnlock(); a != nil {
		defer a.Free()
		return a.To(p.Device), nil
	}
	a = raw.Empty(gpu.CPU(), s.Type, s.Shape...)
	defer a.Free()
	if s.source != nil {
		s = s.Reshaped(s.source.Shape()...)
	} else if s.layers == 0 {
		s = s.Squeezed()
	}
	err := p.EachSlab(ctx, s, func(slab *gpu.Array, first int) error {
		copy(raw.Bytes(a)[first*(s.Bytes()/s.Shape[0]):], raw.Bytes(slab))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a.To(p.Device), nil
}
