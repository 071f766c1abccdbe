package cuda

import (
	"runtime"
	"unsafe"
)

// A Function is a kernel that was written as PTX at run time. It takes one argument, an array of words.
type Function struct {
	*device
	handle uintptr
}

// Load has the driver compile PTX, and returns one entry point of it. It is unloaded when it is unreachable.
func (s *Stream) Load(ptx, entry string) *Function {
	f, d := &Function{device: s.device}, s.device
	var module uintptr
	s.must(func() (err error) { module, f.handle, err = d.driver.load(ptx, entry, 0); return err })
	runtime.AddCleanup(f, func(module uintptr) {
		go func() { _ = d.try(func() error { return firstError(d.driver.wait(), d.driver.unload(module)) }) }()
	}, module)
	return f
}

// Launch queues the function. The buffers are those whose addresses are among the words.
func (f *Function) Launch(blocks, threads int, words []uint64, buffers []Buffer) {
	c := call{f.handle, [3]int{blocks, 1, 1}, [3]int{threads, 1, 1}, 0, []unsafe.Pointer{unsafe.Pointer(&words[0])}}
	f.must(func() error { return f.driver.launch(c) })
	runtime.KeepAlive(buffers)
	runtime.KeepAlive(f)
}
