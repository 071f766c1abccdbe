package cuda

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// Large copies pass through a ring of pinned slots, which several threads fill or empty while the device moves others.
const (
	slots       = 3
	slotBytes   = 16 << 20
	threadBytes = 512 << 10 // what one thread copies at a time
	directBytes = 64 << 10  // up to here the driver's own staging is quicker
)

type slot struct {
	memory []byte
	idle   uintptr // an event that follows the slot's last copy
}

type staging struct {
	sync.Mutex
	slots [slots]slot
}

// slot returns the slot for a copy's piece i once the device has finished with it.
func (d *device) slot(i int) *slot {
	s := &d.staging.slots[i%slots]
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
	return s
}

func piece(b []byte, i int) []byte { return b[i*slotBytes : min(len(b), (i+1)*slotBytes)] }

// Upload queues a copy of src to dst. The caller may change src as soon as it returns.
func (s *Stream) Upload(dst Buffer, src []byte) {
	defer runtime.KeepAlive(dst)
	if len(src) <= directBytes {
		if len(src) > 0 {
			s.must(func() error { return s.driver.upload(dst.address(), unsafe.Pointer(&src[0]), len(src)) })
		}
		return
	}
	s.staging.Lock()
	defer s.staging.Unlock()
	for i := 0; i*slotBytes < len(src); i++ {
		slot, part := s.slot(i), piece(src, i)
		parallel.For(len(part), threadBytes, func(lo, hi int) { copy(slot.memory[lo:hi], part[lo:hi]) })
		s.must(func() error {
			return firstError(
				s.driver.upload(dst.At(i*slotBytes).address(), unsafe.Pointer(&slot.memory[0]), len(part)),
				s.driver.record(slot.idle))
		})
	}
}

// Download waits for queued work and fills dst from src.
func (s *Stream) Download(dst []byte, src Buffer) {
	defer runtime.KeepAlive(src)
	if len(dst) <= directBytes {
		if len(dst) > 0 {
			s.must(func() error {
				return firstError(s.driver.download(unsafe.Pointer(&dst[0]), src.address(), len(dst)), s.driver.wait())
			})
		}
		return
	}
	s.staging.Lock()
	defer s.staging.Unlock()
	pieces, requested := (len(dst)+slotBytes-1)/slotBytes, 0
	for i := range pieces {
		for ; requested < min(pieces, i+slots); requested++ {
			slot := s.slot(requested)
			s.must(func() error {
				return firstError(
					s.driver.download(unsafe.Pointer(&slot.memory[0]), src.At(requested*slotBytes).address(), len(piece(dst, requested))),
					s.driver.record(slot.idle))
			})
		}
		slot, part := s.slot(i), piece(dst, i)
		parallel.For(len(part), threadBytes, func(lo, hi int) { copy(part[lo:hi], slot.memory[lo:hi]) })
	}
}

// Copy queues a copy within the device.
func (s *Stream) Copy(dst, src Buffer, bytes int) {
	if bytes > 0 {
		s.must(func() error { return s.driver.copy(dst.address(), src.address(), bytes) })
	}
	runtime.KeepAlive(dst)
	runtime.KeepAlive(src)
}

// Zero queues the clearing of dst.
func (s *Stream) Zero(dst Buffer, bytes int) {
	if bytes > 0 {
		s.must(func() error { return s.driver.fill(dst.address(), 0, bytes) })
	}
	runtime.KeepAlive(dst)
}
