package cuda

import (
	"runtime"
	"unsafe"
)

// A Function is a kernel that was written as PTX at run time. It takes one argument, an array of words.
type Function struct {
	*loaded
	handle uintptr
	shared int // bytes of dynamic shared memory
}

// loaded stands for a module, which is unloaded when none of its functions is reachable.
type loaded struct{ *device }

// Load has the driver compile PTX, and returns some entry points of it.
func (s *Stream) Load(ptx string, entries []string) []*Function { return s.load(ptx, entries, 0) }

// LoadSharing is Load for an entry point whose blocks have so many bytes of dynamic shared memory.
func (s *Stream) LoadSharing(ptx, entry string, shared int) *Function {
	return s.load(ptx, []string{entry}, shared)[0]
}

func (s *Stream) load(ptx string, entries []string, shared int) (functions []*Function) {
	d := s.device
	var module uintptr
	s.must(func() (err error) { module, err = d.driver.load(ptx); return err })
	owner := &loaded{d}
	runtime.AddCleanup(owner, func(module uintptr) {
		go func() { _ = d.try(func() error { return firstError(d.driver.wait(), d.driver.unload(module)) }) }()
	}, module)
	for _, entry := range entries {
		f := &Function{loaded: owner, shared: shared}
		s.must(func() (err error) { f.handle, err = d.driver.function(module, entry, shared); return err })
		functions = append(functions, f)
	}
	return functions
}

// loadOne returns the only function that is wanted of a module, for good.
func (d *device) loadOne(image, entry string, shared int) (uintptr, error) {
	module, err := d.driver.load(image)
	if err != nil {
		return 0, err
	}
	return d.driver.function(module, entry, shared)
}

// Launch queues the function. The buffers are those whose addresses are among the words.
func (f *Function) Launch(blocks, threads int, words []uint64, buffers []Buffer) {
	c := call{f.handle, [3]int{blocks, 1, 1}, [3]int{threads, 1, 1}, f.shared, []unsafe.Pointer{unsafe.Pointer(&words[0])}}
	f.must(func() error { return f.driver.launch(c) })
	runtime.KeepAlive(buffers)
	runtime.KeepAlive(f)
}
