//go:build gorgonia

package cuda

// gorgonia.org/cu cannot pin memory or raise a function's shared memory, and its Launch copies just eight
// bytes of each argument, too few for a struct. Those calls go to the driver directly.

// #cgo LDFLAGS: -lcuda
// #include <cuda.h>
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"
)

// linked is the binding through gorgonia.org/cu, which needs cgo and links the driver. It replays graphs launch by launch.
type linked struct {
	context cu.CUContext
	stream  cu.Stream
}

func bind(library string, index int) (binding, Info, error) {
	if library != DriverLibrary {
		return nil, Info{}, fmt.Errorf("no NVIDIA driver can be loaded from %s: this build is linked to %s", library, DriverLibrary)
	}
	device, err := cu.GetDevice(index)
	if err != nil {
		return nil, Info{}, fmt.Errorf("the NVIDIA driver has no usable GPU (%w)", err)
	}
	l, info := &linked{}, Info{Driver: cu.Version(), Binding: "gorgonia"}
	if l.context, err = device.RetainPrimaryCtx(); err != nil {
		return nil, info, err
	}
	if err := l.setCurrent(); err != nil {
		return nil, info, err
	}
	attribute := func(which cu.DeviceAttribute) int {
		value, failure := device.Attribute(which)
		err = firstError(err, failure)
		return value
	}
	info.Name, err = device.Name()
	info.Major, info.Minor = attribute(attributeMajor), attribute(attributeMinor)
	info.Multiprocessors, info.SharedMemory = attribute(attributeMultiprocessors), attribute(attributeSharedOptIn)
	if err == nil {
		l.stream, err = cu.MakeStream(streamNonBlocking)
	}
	return l, info, err
}

// handle converts between the driver's handles, cu's structs that hold just one, and this package's integers.
func handle[To, From any](h From) To { return *(*To)(unsafe.Pointer(&h)) }

func status(call string, result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	return fmt.Errorf("%s: error %d%s", call, result, advice(int(result)))
}

func (l *linked) setCurrent() error { return cu.SetCurrentContext(l.context) }

func (l *linked) fork() (binding, error) {
	stream, err := cu.MakeStream(streamNonBlocking)
	return &linked{l.context, stream}, err
}

func (l *linked) visible() (int, error) { return cu.NumDevices() }

func (l *linked) name(index int) (string, error) {
	device, err := cu.GetDevice(index)
	if err != nil {
		return "", err
	}
	return device.Name()
}

func (l *linked) memory() (free, total int, err error) {
	f, t, err := cu.MemInfo()
	return int(f), int(t), err
}

func (l *linked) alloc(bytes int) (uintptr, error) {
	p, err := cu.MemAlloc(int64(bytes))
	if errors.Is(err, cu.OutOfMemory) {
		err = errOutOfMemory
	}
	return uintptr(p), err
}

func (l *linked) free(address uintptr) error { return cu.MemFree(cu.DevicePtr(address)) }

func (l *linked) allocPinned(bytes int) (unsafe.Pointer, error) {
	p := new(unsafe.Pointer)
	err := status("cuMemAllocHost", C.cuMemAllocHost(p, C.size_t(bytes)))
	return *p, err
}

func (l *linked) upload(dst uintptr, src unsafe.Pointer, bytes int) error {
	return cu.MemcpyHtoDAsync(cu.DevicePtr(dst), src, int64(bytes), l.stream)
}

func (l *linked) download(dst unsafe.Pointer, src uintptr, bytes int) error {
	return cu.MemcpyDtoHAsync(dst, cu.DevicePtr(src), int64(bytes), l.stream)
}

func (l *linked) copy(dst, src uintptr, bytes int) error {
	return cu.MemcpyDtoDAsync(cu.DevicePtr(dst), cu.DevicePtr(src), int64(bytes), l.stream)
}

func (l *linked) fill(dst uintptr, value byte, bytes int) error {
	return cu.MemsetD8Async(cu.DevicePtr(dst), value, int64(bytes), l.stream)
}

func (l *linked) pin(memory unsafe.Pointer, bytes int, flags uintptr) error {
	return status("cuMemHostRegister", C.cuMemHostRegister(memory, C.size_t(bytes), C.uint(flags)))
}

func (l *linked) unpin(memory unsafe.Pointer) error {
	return status("cuMemHostUnregister", C.cuMemHostUnregister(memory))
}

func (l *linked) launch(c call) error {
	var pinned runtime.Pinner
	defer pinned.Unpin()
	pinned.Pin(c.args[0]) // they all point into one struct
	return status("cuLaunchKernel", C.cuLaunchKernel(handle[C.CUfunction](c.function), C.uint(c.blocks[0]), C.uint(c.blocks[1]), C.uint(c.blocks[2]),
		C.uint(c.threads[0]), C.uint(c.threads[1]), C.uint(c.threads[2]), C.uint(c.shared), handle[C.CUstream](l.stream), unsafe.SliceData(c.args), nil))
}

func (l *linked) load(image string) (uintptr, error) {
	module, err := cu.LoadData(image)
	return handle[uintptr](module), err
}

func (l *linked) function(module uintptr, entry string, shared int) (uintptr, error) {
	f, err := handle[cu.Module](module).Function(entry)
	if err == nil && shared > 0 {
		err = status("cuFuncSetAttribute", C.cuFuncSetAttribute(handle[C.CUfunction](f), functionMaxDynamicShared, C.int(shared)))
	}
	return handle[uintptr](f), err
}

func (l *linked) unload(module uintptr) error { return handle[cu.Module](module).Unload() }

func (l *linked) newEvent() (uintptr, error) {
	event, err := cu.MakeEvent(eventDisableTiming)
	return handle[uintptr](event), err
}

func (l *linked) record(event uintptr) error    { return handle[cu.Event](event).Record(l.stream) }
func (l *linked) waitEvent(event uintptr) error { return handle[cu.Event](event).Synchronize() }
func (l *linked) wait() error                   { return l.stream.Synchronize() }
