package brick

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Place is where passes work, and keep their results.
type Place struct {
	Device  *gpu.Device
	Budget  int    // the bytes of the device's memory to keep within, or 0 for what it can spare
	Scratch string // the folder for results; if it is empty, they stay in host memory where they can
	Whole   bool   // there is one brick, and stores are arrays on the device

	Helpers []*gpu.Device // other GPUs that share the bricks, each within the budget
	Peers   bool          // the helpers are the device's peers, which are opened when there are bricks to share
}

// A Handle is what a volume.Stream embeds. It shows users nothing, and gives the project's packages the stream's store.
type Handle struct {
	store *Store
	place Place
}

func (h *Handle) handle() *Handle { return h }

// A Stream is a *volume.Stream that is not nil.
type Stream interface{ handle() *Handle }

// StoreOf returns a stream's voxels, or nil if it has none.
func StoreOf(s Stream) *Store { return s.handle().store }

// PlaceOf returns where a stream works.
func PlaceOf(s Stream) Place { return s.handle().place }

// Attach gives a new stream its voxels and its place, and returns it.
func Attach[S Stream](s S, store *Store, p Place) S {
	*s.handle() = Handle{store, p}
	return s
}

// Check refuses a budget that cannot be meant.
func (p Place) Check() error {
	if p.Budget < 0 {
		return fmt.Errorf("want a positive budget in bytes, have %d", p.Budget)
	}
	return nil
}

// Fits reports whether the budget, and the device, have room for so many more bytes.
func (p Place) Fits(bytes int) bool {
	const surely = 16 << 20 // not worth asking about
	return (p.Budget == 0 || bytes <= p.Budget) && (bytes <= surely || bytes <= spare(p.Device, bytes))
}

// spare returns most of what a device has left. It makes the effort to free more only if that is less than wanted.
func spare(d *gpu.Device, wanted int) int {
	left := func() int {
		if s := raw.Stream(d); s != nil {
			return s.Room() / 8 * 7
		}
		free, _ := memory.Host()
		return free / 8 * 7
	}
	if bytes := left(); bytes >= wanted {
		return bytes
	}
	d.Memory()
	return left()
}

// TooLarge reports whether a volume would leave a GPU no room to work on it, and so belongs in host memory.
func TooLarge(d *gpu.Device, bytes int) bool {
	s := raw.Stream(d)
	return s != nil && bytes > s.Total()/2
}

// room returns the bytes that the arrays of a pass may take.
func (p Place) room() int {
	const plenty = 2 << 30 // larger bricks are no quicker, and overlap less of their copying
	bytes := plenty
	if p.Budget > 0 {
		bytes = min(p.Budget, 4*plenty)
	}
	if bytes = min(bytes, spare(p.Device, bytes)); p.Device == gpu.CPU() {
		return bytes / 2 // the rest is for what awaits collection
	}
	return bytes / 8 * 7 // the pool rounds sizes up
}

// collected is how much had ever been allocated when tidy last collected.
var collected atomic.Uint64

// tidy keeps garbage within a budget on the CPU. By itself Go lets it grow as large as the program's whole heap.
func (p Place) tidy() {
	if p.Device != gpu.CPU() || p.Budget == 0 {
		return
	}
	const leastWorthwhile = 1 << 20
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	if now := allocated[0].Value.Uint64(); now-collected.Load() > uint64(max(p.Budget/8, leastWorthwhile)) {
		runtime.GC()
		collected.Store(now)
	}
}

func (p Place) keepsInMemory(bytes int) bool {
	if p.Scratch != "" || p.Device == gpu.CPU() && p.Budget > 0 {
		return false
	}
	free, total := memory.Host()
	return bytes < free-total/8
}
