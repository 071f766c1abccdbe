package cuda

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// Large copies pass in pieces through pinned slots. Each thread has two, and fills or empties one while the device
// moves the other, so no thread waits for another.
const (
	mostThreads = 8
	slotBytes   = 2 << 20
	leastPiece  = 256 << 10
	directBytes = 64 << 10 // up to here the driver's own staging is quicker
)

type slot struct {
	memory []byte
	idle   uintptr // an event that follows the slot's last copy
}

type staging struct {
	sync.Mutex
	slots [mostThreads][2]slot
}

// ready returns a slot's memory once the device has finished with it.
func (d *device) ready(s *slot) []byte {
	d.must(func() (err error) {
		if s.memory != nil {
			return d.driver.waitEvent(s.idle)
		}
		if s.idle, err = d.driver.newEvent(); err != nil {
			return err
		}
		p, err := d.driver.allocPinned(slotBytes)
		if err == nil {
			s.memory = unsafe.Slice((*byte)(p), slotBytes)
		}
		return err
	})
	return s.memory
}

// staged runs body on several threads, each with its slots. They share the pieces of a copy, which next deals out;
// after the last its size is 0 or less.
func (d *device) staged(bytes int, body func(slots *[2]slot, next func() (offset, size int))) {
	d.staging.Lock()
	defer d.staging.Unlock()
	threads := min(parallel.Workers(), mostThreads)
	piece := min(max(bytes/(4*threads)&^4095, leastPiece), slotBytes)
	var taken atomic.Int64
	next := func() (offset, size int) {
		offset = int(taken.Add(1)-1) * piece
		return offset, min(piece, bytes-offset)
	}
	parallel.For(min(threads, (bytes+piece-1)/piece), 1, func(i, _ int) { body(&d.staging.slots[i], next) })
}

// Upload queues a copy of src to dst. The caller may change src as soon as it returns.
func (s *Stream) Upload(dst Buffer, src []byte) {
	defer runtime.KeepAlive(dst)
	if len(src) > directBytes {
		s.Gather(dst, len(src), func(part []byte, offset int) { copy(part, src[offset:]) })
	} else if len(src) > 0 {
		s.UploadPinned(dst, src) // from ordinary memory, the driver takes a copy before it returns
	}
}

// Gather is Upload of bytes that fill provides, a part at a time, on several goroutines.
func (s *Stream) Gather(dst Buffer, bytes int, fill func(part []byte, offset int)) {
	defer runtime.KeepAlive(dst)
	s.staged(bytes, func(slots *[2]slot, next func() (int, int)) {
		for turn := 0; ; turn ^= 1 {
			offset, size := next()
			if size <= 0 {
				return
			}
			part := s.ready(&slots[turn])[:size]
			fill(part, offset)
			s.must(func() error {
				return firstError(s.driver.upload(dst.At(offset).Address(), unsafe.Pointer(&part[0]), size), s.driver.record(slots[turn].idle))
			})
		}
	})
}

// Download waits for queued work and fills dst from src.
func (s *Stream) Download(dst []byte, src Buffer) {
	defer runtime.KeepAlive(src)
	if len(dst) > directBytes {
		s.Scatter(src, len(dst), func(part []byte, offset int) { copy(dst[offset:], part) })
	} else if len(dst) > 0 {
		s.must(func() error {
			return firstError(s.driver.download(unsafe.Pointer(&dst[0]), src.Address(), len(dst)), s.driver.wait())
		})
	}
}

// Scatter is Download of bytes that drain takes, a part at a time, on several goroutines.
func (s *Stream) Scatter(src Buffer, bytes int, drain func(part []byte, offset int)) {
	defer runtime.KeepAlive(src)
	s.staged(bytes, func(slots *[2]slot, next func() (int, int)) {
		request := func(slot *slot) (offset, size int) {
			if offset, size = next(); size > 0 {
				part := s.ready(slot)
				s.must(func() error {
					return firstError(s.driver.download(unsafe.Pointer(&part[0]), src.At(offset).Address(), size), s.driver.record(slot.idle))
				})
			}
			return offset, size
		}
		offset, size := request(&slots[0])
		for turn := 0; size > 0; turn ^= 1 {
			nextOffset, nextSize := request(&slots[turn^1])
			drain(s.ready(&slots[turn])[:size], offset)
			offset, size = nextOffset, nextSize
		}
	})
}

// Pin lets the device copy host memory by itself, until unpin is called. That takes about as long as a few copies.
// With shared, other devices can too. It returns nil if the system refuses.
func (s *Stream) Pin(memory []byte, shared bool) (unpin func()) {
	start, flags := unsafe.Pointer(unsafe.SliceData(memory)), uintptr(0)
	if shared {
		flags = pinPortable
	}
	if s.try(func() error { return s.driver.pin(start, len(memory), flags) }) != nil {
		return nil
	}
	// Unpinning fails only where the context is lost, and with it the pin.
	return func() { _ = s.try(func() error { return s.driver.unpin(start) }) }
}

// UploadPinned queues a copy of pinned memory, which must stay as it is until a Wait.
func (s *Stream) UploadPinned(dst Buffer, src []byte) {
	s.must(func() error { return s.driver.upload(dst.Address(), unsafe.Pointer(&src[0]), len(src)) })
	runtime.KeepAlive(dst)
}

// DownloadPinned queues a copy to pinned memory, which is whole after a Wait.
func (s *Stream) DownloadPinned(dst []byte, src Buffer) {
	s.must(func() error { return s.driver.download(unsafe.Pointer(&dst[0]), src.Address(), len(dst)) })
	runtime.KeepAlive(src)
}

// Sides returns two more queues on the device, for copies in and out that overlap the stream's work and each other.
// They are for nothing else, and are in no order with the stream: wait for one before the other touches its buffers.
func (s *Stream) Sides() (in, out *Stream) {
	s.sides.Lock()
	defer s.sides.Unlock()
	for i, side := range s.sides.streams {
		if side == nil {
			d := &device{fail: s.fail}
			s.must(func() (err error) { d.driver, err = s.driver.fork(); return err })
			s.sides.streams[i] = &Stream{device: d}
		}
	}
	return s.sides.streams[0], s.sides.streams[1]
}

// Copy queues a copy within the device.
func (s *Stream) Copy(dst, src Buffer, bytes int) {
	if bytes > 0 {
		s.must(func() error { return s.driver.copy(dst.Address(), src.Address(), bytes) })
	}
	runtime.KeepAlive(dst)
	runtime.KeepAlive(src)
}

// Zero queues the clearing of dst.
func (s *Stream) Zero(dst Buffer, bytes int) {
	if bytes > 0 {
		s.must(func() error { return s.driver.fill(dst.Address(), 0, bytes) })
	}
	runtime.KeepAlive(dst)
}
