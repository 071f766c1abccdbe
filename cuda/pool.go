package cuda

import (
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"time"
	"weak"

	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Buffer is a place in device memory. The zero Buffer is the null pointer.
type Buffer struct {
	owner  *allocation
	offset int
}

// At returns the place that is offset bytes further on.
func (b Buffer) At(offset int) Buffer { return Buffer{b.owner, b.offset + offset} }

// Address returns the place as a kernel takes it. The Buffer must stay reachable until the launch is queued.
func (b Buffer) Address() uintptr {
	if b.owner == nil {
		return 0
	}
	return b.owner.address + uintptr(b.offset)
}

// An allocation is what Go's collector sees of a piece of device memory.
type allocation struct {
	address uintptr
	device  *device
	_       [240]byte // Go searches a list for each weak pointer into a span, so few should share one
}

type loan struct {
	size  int
	owner weak.Pointer[allocation]
}

// A batch is one allocation of the driver's, of some pieces of one size.
type batch struct {
	address uintptr
	count   int
}

// A pool keeps device memory for reuse. All work is on one stream, so memory can be lent again while its last use
// is still queued.
type pool struct {
	sync.Mutex
	exact, poison   bool // for tests: sizes are not rounded, so overruns show; new memory reads as NaN
	total           int
	inUse, reserved int
	lent            map[uintptr]loan
	spare           map[int][]uintptr // by size
	batches         map[int][]batch   // by size
	batched         int               // the bytes of their pieces, but for the first of each
	ceiling         int               // if not 0, memory is taken back before reserved grows past it
	survived        int               // inUse after the last collection
	nextCollection  time.Time         // before this, collecting would take over a tenth of the time
}

// Go's collector does not feel device memory, so the pool starts it: when growth bytes have been lent since the last
// time and it is cheap to, or in any case after 1/forcedShare of the device.
const (
	growth      = 32 << 20
	forcedShare = 8
)

// sizeClass rounds up by at most an eighth, so that arrays of nearly the same size share memory.
func sizeClass(bytes int) int {
	step := min(max(512, 1<<max(bits.Len(uint(bytes))-4, 0)), 64<<20)
	return (max(bytes, 1) + step - 1) / step * step
}

// Alloc returns uninitialised device memory. It goes back to the pool when it is freed or found unreachable.
func (s *Stream) Alloc(bytes int) Buffer {
	b, err := s.TryAlloc(bytes)
	if err != nil {
		s.fail(err)
	}
	return b
}

// TryAlloc is Alloc that returns its failure.
func (s *Stream) TryAlloc(bytes int) (Buffer, error) {
	p := &s.pool
	p.Lock()
	defer p.Unlock()
	size := sizeClass(bytes)
	if p.exact {
		size = max(bytes, 1)
	}
	grown := p.inUse - p.survived
	if len(p.spare[size]) == 0 && (grown > p.total/forcedShare || grown > growth && time.Now().After(p.nextCollection)) {
		p.collect()
	}
	if len(p.spare[size]) == 0 && p.ceiling > 0 && p.reserved+size > p.ceiling {
		s.makeRoom(size)
	}
	address, err := s.take(size)
	if errors.Is(err, errOutOfMemory) {
		s.makeRoom(size)
		address, err = s.take(size)
	}
	if errors.Is(err, errOutOfMemory) {
		err = fmt.Errorf("out of device memory: %s wanted, %s held by arrays, %s free of %s",
			numeric.ByteSize(bytes), numeric.ByteSize(p.inUse), numeric.ByteSize(s.unreserved()), numeric.ByteSize(p.total))
	}
	if err != nil {
		return Buffer{}, err
	}
	if p.poison {
		s.must(func() error { return s.driver.fill(address, 0xff, min(size, 1<<24)) })
	}
	owner := &allocation{address: address, device: s.device}
	p.lent[address] = loan{size, weak.Make(owner)}
	p.inUse += size
	return Buffer{owner: owner}, nil
}

func (d *device) makeRoom(size int) {
	if d.pool.collect(); len(d.pool.spare[size]) == 0 {
		d.trim()
	}
}

func (d *device) unreserved() (free int) {
	d.must(func() (err error) { free, _, err = d.driver.memory(); return err })
	return free
}

func (d *device) take(size int) (address uintptr, err error) {
	p := &d.pool
	if len(p.spare[size]) == 0 {
		count := p.batchOf(size)
		if err = d.reserve(size, count); count > 1 && errors.Is(err, errOutOfMemory) {
			err = d.reserve(size, 1)
		}
		if err != nil {
			return 0, err
		}
	}
	spare := p.spare[size]
	address, p.spare[size] = spare[len(spare)-1], spare[:len(spare)-1]
	return address, nil
}

// batchOf returns how many pieces of a size to ask the driver for. It takes about 80 µs for an allocation of any size,
// which is as long as a pass over a large volume, so a size that is wanted often is allocated several at a time.
// The first few come singly, which is all that rerunning a cell needs.
// A batch goes back only when all of it is spare, so batches are kept to a small share of the device.
func (p *pool) batchOf(size int) int {
	const singly, most, share, largest = 3, 8, 8, 32
	if p.exact || p.ceiling > 0 || len(p.batches[size]) < singly {
		return 1
	}
	return max(1, min(most, min(p.total/largest, p.total/share-p.batched)/size))
}

func (d *device) reserve(size, count int) error {
	p := &d.pool
	b := batch{count: count}
	if err := d.try(func() (err error) { b.address, err = d.driver.alloc(count * size); return err }); err != nil {
		return err
	}
	for i := count - 1; i >= 0; i-- {
		p.spare[size] = append(p.spare[size], b.address+uintptr(i*size))
	}
	p.batches[size], p.reserved, p.batched = append(p.batches[size], b), p.reserved+count*size, p.batched+(count-1)*size
	return nil
}

// Free returns the memory to the pool. Freeing twice does nothing.
func (b Buffer) Free() {
	if b.owner == nil {
		return
	}
	p := &b.owner.device.pool
	p.Lock()
	defer p.Unlock()
	if p.lent[b.owner.address].owner.Value() == b.owner {
		p.giveBack(b.owner.address)
	}
}

func (p *pool) giveBack(address uintptr) {
	size := p.lent[address].size
	delete(p.lent, address)
	p.inUse -= size
	p.survived = min(p.survived, p.inUse)
	p.spare[size] = append(p.spare[size], address)
}

// collect takes back the memory of unreachable buffers.
func (p *pool) collect() {
	start := time.Now()
	runtime.GC()
	for address, l := range p.lent {
		if l.owner.Value() == nil {
			p.giveBack(address)
		}
	}
	p.survived = p.inUse
	p.nextCollection = time.Now().Add(10 * time.Since(start))
}

// trim returns spare memory to the driver.
func (d *device) trim() {
	p := &d.pool
	d.must(d.driver.wait)
	for size, batches := range p.batches {
		p.batches[size], p.spare[size] = nil, nil
		for _, b := range batches {
			var spare []uintptr
			for i := range b.count {
				if address := b.address + uintptr(i*size); p.lent[address].size == 0 {
					spare = append(spare, address)
				}
			}
			if len(spare) < b.count {
				p.batches[size], p.spare[size] = append(p.batches[size], b), append(p.spare[size], spare...)
				continue
			}
			p.reserved, p.batched = p.reserved-b.count*size, p.batched-(b.count-1)*size
			d.must(func() error { return d.driver.free(b.address) })
		}
	}
}

// Tidy takes back unreachable buffers if much has been lent since that was last done. It suits a pause in the work.
func (s *Stream) Tidy() {
	s.pool.Lock()
	defer s.pool.Unlock()
	if s.pool.inUse-s.pool.survived > growth {
		s.pool.collect()
	}
}

// Confine makes the pool take memory back rather than hold more than so many bytes beyond those now in use, until end
// is called. It refuses nothing.
func (s *Stream) Confine(bytes int) (end func()) {
	p := &s.pool
	p.Lock()
	defer p.Unlock()
	before := p.ceiling
	if p.ceiling = p.inUse + bytes; before > 0 {
		p.ceiling = min(p.ceiling, before)
	}
	return func() {
		p.Lock()
		defer p.Unlock()
		if p.ceiling != 0 {
			p.ceiling = before
		}
	}
}

// Room returns the bytes that can still be lent, without collecting.
func (s *Stream) Room() int {
	s.pool.Lock()
	defer s.pool.Unlock()
	return s.unreserved() + s.pool.reserved - s.pool.inUse
}

// Total returns the size of the device's memory.
func (s *Stream) Total() int { return s.pool.total }

// Memory returns the bytes in reachable buffers, those taken from the driver, and the size of the device.
func (s *Stream) Memory() (inUse, reserved, total int) {
	p := &s.pool
	p.Lock()
	defer p.Unlock()
	if p.inUse > 0 {
		p.collect()
	}
	return p.inUse, p.reserved, p.total
}
