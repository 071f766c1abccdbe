//go:build !gorgonia

package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A symbol is a function of the driver library.
type symbol struct {
	name      string
	address   uintptr
	errorName uintptr // cuGetErrorName
}

//go:uintptrescapes
func (s *symbol) call(args ...uintptr) error {
	r, _, _ := purego.SyscallN(s.address, args...)
	switch status := int32(r); status {
	case 0:
		return nil
	case statusOutOfMemory:
		return errOutOfMemory
	case statusNoDevice, statusStubLibrary:
		return fmt.Errorf("%s: %w (%d)", s.name, errNoDevice, status)
	default:
		var name *byte
		purego.SyscallN(s.errorName, uintptr(status), uintptr(unsafe.Pointer(&name)))
		return fmt.Errorf("%s: %s (%d)%s", s.name, goString(name), status, advice(int(status)))
	}
}

// dynamic is the binding that loads the driver at run time, with no cgo.
type dynamic struct {
	context, stream uintptr
	cu              struct {
		init, version, deviceGet, deviceName, attribute, retain, setCurrent symbol
		memInfo, alloc, free, allocHost, upload, download, copy, set        symbol
		count, pin, unpin                                                   symbol
		load, module, unload, function, setAttribute, launch                symbol
		newStream, waitStream, newEvent, record, waitEvent                  symbol
		newGraph, addKernel, instantiate, launchGraph, freeGraph, freeExec  symbol
	}
}

func bind(library string, index int) (binding, Info, error) {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, Info{}, fmt.Errorf("no NVIDIA driver (%w)", err)
	}
	d := &dynamic{}
	cu := &d.cu
	errorName, err := purego.Dlsym(handle, "cuGetErrorName")
	if err != nil {
		return nil, Info{}, fmt.Errorf("%s is not an NVIDIA driver", library)
	}
	for name, s := range map[string]*symbol{
		"cuInit": &cu.init, "cuDriverGetVersion": &cu.version, "cuDeviceGet": &cu.deviceGet, "cuDeviceGetCount": &cu.count,
		"cuDeviceGetName": &cu.deviceName, "cuDeviceGetAttribute": &cu.attribute,
		"cuDevicePrimaryCtxRetain": &cu.retain, "cuCtxSetCurrent": &cu.setCurrent,
		"cuMemGetInfo_v2": &cu.memInfo, "cuMemAlloc_v2": &cu.alloc, "cuMemFree_v2": &cu.free,
		"cuMemAllocHost_v2": &cu.allocHost, "cuMemcpyHtoDAsync_v2": &cu.upload, "cuMemcpyDtoHAsync_v2": &cu.download,
		"cuMemcpyDtoDAsync_v2": &cu.copy, "cuMemsetD8Async": &cu.set,
		"cuMemHostRegister_v2": &cu.pin, "cuMemHostUnregister": &cu.unpin,
		"cuLibraryLoadData": &cu.load, "cuLibraryGetModule": &cu.module, "cuLibraryUnload": &cu.unload, "cuModuleGetFunction": &cu.function,
		"cuFuncSetAttribute": &cu.setAttribute, "cuLaunchKernel": &cu.launch,
		"cuStreamCreate": &cu.newStream, "cuStreamSynchronize": &cu.waitStream,
		"cuEventCreate": &cu.newEvent, "cuEventRecord": &cu.record, "cuEventSynchronize": &cu.waitEvent,
		"cuGraphCreate": &cu.newGraph, "cuGraphAddKernelNode": &cu.addKernel,
		"cuGraphInstantiateWithFlags": &cu.instantiate, "cuGraphLaunch": &cu.launchGraph,
		"cuGraphDestroy": &cu.freeGraph, "cuGraphExecDestroy": &cu.freeExec,
	} {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			return nil, Info{}, unfit{fmt.Errorf("the NVIDIA driver is too old: it has no %s; driver 525 or later is needed", name)}
		}
		*s = symbol{name, address, errorName}
	}
	info, err := d.start(index)
	if err != nil && !errors.Is(err, errNoDevice) {
		err = unfit{err}
	}
	return d, info, err
}

// start opens one of the visible devices.
func (d *dynamic) start(index int) (Info, error) {
	cu := &d.cu
	var device, version int32
	var name [256]byte
	if err := cu.init.call(0); err != nil {
		return Info{}, fmt.Errorf("the NVIDIA driver has no usable GPU (%w)", err)
	}
	err := firstError(
		cu.version.call(uintptr(unsafe.Pointer(&version))),
		cu.deviceGet.call(uintptr(unsafe.Pointer(&device)), uintptr(index)),
		cu.deviceName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(device)),
		cu.retain.call(uintptr(unsafe.Pointer(&d.context)), uintptr(device)),
		d.setCurrent(),
		cu.newStream.call(uintptr(unsafe.Pointer(&d.stream)), streamNonBlocking),
	)
	attribute := func(which uintptr) int {
		var value int32
		err = firstError(err, cu.attribute.call(uintptr(unsafe.Pointer(&value)), which, uintptr(device)))
		return int(value)
	}
	info := Info{
		Name: goString(&name[0]), Major: attribute(attributeMajor), Minor: attribute(attributeMinor),
		Multiprocessors: attribute(attributeMultiprocessors), SharedMemory: attribute(attributeSharedOptIn),
		Driver: int(version), Binding: "purego",
	}
	return info, err
}

func (d *dynamic) setCurrent() error { return d.cu.setCurrent.call(d.context) }

func (d *dynamic) fork() (binding, error) {
	forked := *d
	return &forked, d.cu.newStream.call(uintptr(unsafe.Pointer(&forked.stream)), streamNonBlocking)
}

func (d *dynamic) visible() (int, error) {
	var count int32
	err := d.cu.count.call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

func (d *dynamic) name(index int) (string, error) {
	var device int32
	var name [256]byte
	if err := d.cu.deviceGet.call(uintptr(unsafe.Pointer(&device)), uintptr(index)); err != nil {
		return "", err
	}
	err := d.cu.deviceName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(device))
	return goString(&name[0]), err
}

func (d *dynamic) memory() (free, total int, err error) {
	err = d.cu.memInfo.call(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total, err
}

func (d *dynamic) alloc(bytes int) (address uintptr, err error) {
	err = d.cu.alloc.call(uintptr(unsafe.Pointer(&address)), uintptr(bytes))
	return address, err
}

func (d *dynamic) free(address uintptr) error { return d.cu.free.call(address) }

func (d *dynamic) allocPinned(bytes int) (p unsafe.Pointer, err error) {
	err = d.cu.allocHost.call(uintptr(unsafe.Pointer(&p)), uintptr(bytes))
	return p, err
}

func (d *dynamic) pin(memory unsafe.Pointer, bytes int, flags uintptr) error {
	return d.cu.pin.call(uintptr(memory), uintptr(bytes), flags)
}

func (d *dynamic) unpin(memory unsafe.Pointer) error { return d.cu.unpin.call(uintptr(memory)) }

func (d *dynamic) upload(dst uintptr, src unsafe.Pointer, bytes int) error {
	return d.cu.upload.call(dst, uintptr(src), uintptr(bytes), d.stream)
}

func (d *dynamic) download(dst unsafe.Pointer, src uintptr, bytes int) error {
	return d.cu.download.call(uintptr(dst), src, uintptr(bytes), d.stream)
}

func (d *dynamic) copy(dst, src uintptr, bytes int) error {
	return d.cu.copy.call(dst, src, uintptr(bytes), d.stream)
}

func (d *dynamic) fill(dst uintptr, value byte, bytes int) error {
	return d.cu.set.call(dst, uintptr(value), uintptr(bytes), d.stream)
}

func (d *dynamic) launch(c call) error {
	return d.cu.launch.call(c.function, uintptr(c.blocks[0]), uintptr(c.blocks[1]), uintptr(c.blocks[2]),
		uintptr(c.threads[0]), uintptr(c.threads[1]), uintptr(c.threads[2]),
		uintptr(c.shared), d.stream, uintptr(unsafe.Pointer(&c.args[0])), 0)
}

// load makes a library, since the driver compiles several of those at once, and only one module.
func (d *dynamic) load(image string) (library uintptr, err error) {
	text, module := cString(image), uintptr(0)
	if err = d.cu.load.call(uintptr(unsafe.Pointer(&library)), uintptr(unsafe.Pointer(text)), 0, 0, 0, 0, 0, 0); err == nil {
		err = d.cu.module.call(uintptr(unsafe.Pointer(&module)), library)
	}
	runtime.KeepAlive(text)
	return library, err
}

func (d *dynamic) function(library uintptr, entry string, shared int) (function uintptr, err error) {
	var module uintptr
	if err = d.cu.module.call(uintptr(unsafe.Pointer(&module)), library); err == nil {
		err = d.cu.function.call(uintptr(unsafe.Pointer(&function)), module, uintptr(unsafe.Pointer(cString(entry))))
	}
	if err == nil && shared > 0 {
		err = d.cu.setAttribute.call(function, functionMaxDynamicShared, uintptr(shared))
	}
	return function, err
}

func (d *dynamic) unload(library uintptr) error { return d.cu.unload.call(library) }

func (d *dynamic) newEvent() (event uintptr, err error) {
	err = d.cu.newEvent.call(uintptr(unsafe.Pointer(&event)), eventDisableTiming)
	return event, err
}

func (d *dynamic) record(event uintptr) error    { return d.cu.record.call(event, d.stream) }
func (d *dynamic) waitEvent(event uintptr) error { return d.cu.waitEvent.call(event) }
func (d *dynamic) wait() error                   { return d.cu.waitStream.call(d.stream) }

// kernelNode is the driver's CUDA_KERNEL_NODE_PARAMS_v1.
type kernelNode struct {
	function    uintptr
	grid, block [3]uint32
	shared      uint32
	args        *unsafe.Pointer
	_           uintptr
}

func (d *dynamic) newGraph(calls []call) (exec uintptr, err error) {
	var graph, previous uintptr
	if err := d.cu.newGraph.call(uintptr(unsafe.Pointer(&graph)), 0); err != nil {
		return 0, err
	}
	defer func() { err = firstError(err, d.cu.freeGraph.call(graph)) }()
	for i, c := range calls {
		var node uintptr
		params := &kernelNode{function: c.function, shared: uint32(c.shared), args: &c.args[0]}
		for axis := range params.grid {
			params.grid[axis], params.block[axis] = uint32(c.blocks[axis]), uint32(c.threads[axis])
		}
		var after *uintptr
		if i > 0 {
			after = &previous
		}
		err := d.cu.addKernel.call(uintptr(unsafe.Pointer(&node)), graph, uintptr(unsafe.Pointer(after)),
			uintptr(min(i, 1)), uintptr(unsafe.Pointer(params)))
		if err != nil {
			return 0, err
		}
		previous = node
	}
	runtime.KeepAlive(calls)
	err = d.cu.instantiate.call(uintptr(unsafe.Pointer(&exec)), graph, 0)
	return exec, err
}

func (d *dynamic) launchGraph(graph uintptr) error { return d.cu.launchGraph.call(graph, d.stream) }
func (d *dynamic) freeGraph(graph uintptr) error   { return d.cu.freeExec.call(graph) }
