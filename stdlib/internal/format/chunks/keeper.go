package chunks

import (
	"fmt"
	"os"
	"sync"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A keeper holds decoded chunks: in memory while there is room, and then in a file.
type keeper struct {
	bytes   int // of a chunk
	room    int // how many more may be in memory
	scratch string

	mu     sync.Mutex
	chunks map[int]*slot // by the place in the array of their first element
	free   []*slot
	file   *os.File
	end    int64
}

// A slot is the place of a chunk in memory, or else in the file.
type slot struct {
	last   int // the place in the array of its last element
	data   []byte
	offset int64
}

// dropOutside forgets the chunks that lie wholly before or after a run of elements.
func (k *keeper) dropOutside(from, to int) {
	for first, s := range k.chunks {
		if s.last < from || first >= to {
			k.free = append(k.free, s)
			delete(k.chunks, first)
		}
	}
}

func (k *keeper) find(first int) *slot {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.chunks[first]
}

func (k *keeper) take() (s *slot, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if n := len(k.free) - 1; n >= 0 {
		s, k.free = k.free[n], k.free[:n]
		return s, nil
	} else if k.room > 0 {
		k.room--
		data, err := input.Alloc(int64(k.bytes))
		return &slot{data: data}, err
	} else if k.file == nil {
		if k.file, err = os.CreateTemp(k.scratch, "gopherscope-scratch-"); err != nil {
			return nil, scratchFailure(err)
		}
		err = scratchFailure(os.Remove(k.file.Name()))
	}
	k.end += int64(k.bytes)
	return &slot{offset: k.end - int64(k.bytes)}, err
}

// add keeps the chunk that fill writes.
func (k *keeper) add(first, last int, buffers *codec.Buffers, fill func([]byte)) error {
	s, err := k.take()
	switch {
	case err != nil:
		return err
	case s.data != nil:
		fill(s.data)
	default:
		data, err := buffers.Spare(int64(k.bytes))
		if err != nil {
			return err
		}
		fill(data)
		if _, err := k.file.WriteAt(data, s.offset); err != nil {
			return scratchFailure(err)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.chunks == nil {
		k.chunks = map[int]*slot{}
	}
	s.last, k.chunks[first] = last, s
	return nil
}

// read returns n bytes of a chunk.
func (k *keeper) read(s *slot, offset, n int, buffers *codec.Buffers) ([]byte, error) {
	if s.data != nil {
		return s.data[offset:], nil
	}
	data, err := buffers.Spare(int64(n))
	if err != nil {
		return nil, err
	}
	_, err = k.file.ReadAt(data, s.offset+int64(offset))
	return data, scratchFailure(err)
}

func (k *keeper) close() (err error) {
	if k.file != nil {
		err = k.file.Close()
	}
	k.chunks, k.free, k.file = nil, nil, nil
	return err
}

func scratchFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep its chunks between slabs; set Scratch or TMPDIR to a folder with room: %w", err)
}
