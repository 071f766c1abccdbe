package cuda

import (
	"errors"
	"unsafe"
)

// A binding is the driver, bound to one device's primary context and one stream of its own.
// Its methods are called on a thread where setCurrent has just been called.
type binding interface {
	setCurrent() error
	fork() (binding, error) // the same with a new stream
	visible() (int, error)  // the number of devices that the driver shows
	name(index int) (string, error)
	memory() (free, total int, err error)
	alloc(bytes int) (uintptr, error)
	free(address uintptr) error
	allocPinned(bytes int) (unsafe.Pointer, error)
	pin(memory unsafe.Pointer, bytes int, flags uintptr) error
	unpin(memory unsafe.Pointer) error

	// These are queued on the stream.
	upload(dst uintptr, src unsafe.Pointer, bytes int) error
	download(dst unsafe.Pointer, src uintptr, bytes int) error
	copy(dst, src uintptr, bytes int) error
	fill(dst uintptr, value byte, bytes int) error
	launch(c call) error
	record(event uintptr) error

	load(image string) (module uintptr, err error)
	function(module uintptr, entry string, shared int) (uintptr, error)
	unload(module uintptr) error
	newEvent() (uintptr, error)
	waitEvent(event uintptr) error
	wait() error
}

// A graphBinding can replay many launches at the price of one.
type graphBinding interface {
	newGraph(calls []call) (uintptr, error)
	launchGraph(graph uintptr) error
	freeGraph(graph uintptr) error
}

// A call is one launch of a kernel.
type call struct {
	function uintptr
	blocks   [3]int // along x, y and z
	threads  [3]int
	shared   int              // bytes of dynamic shared memory
	args     []unsafe.Pointer // to each argument's value
}

// Info describes a device.
type Info struct {
	Name            string
	Index           int // among the visible devices
	Major, Minor    int // compute capability
	Multiprocessors int
	SharedMemory    int // the most bytes that a block can ask for
	Driver          int // the newest CUDA that the driver supports, as 1000*major + 10*minor
	Binding         string
}

var errOutOfMemory = errors.New("out of memory")

// Values from the driver's cuda.h.
const (
	statusStubLibrary        = 34
	statusNoDevice           = 100
	statusOutOfMemory        = 2
	attributeMultiprocessors = 16
	attributeMajor           = 75
	attributeMinor           = 76
	attributeSharedOptIn     = 97
	functionMaxDynamicShared = 8
	streamNonBlocking        = 1
	pinPortable              = 1
	eventDisableTiming       = 2
)
