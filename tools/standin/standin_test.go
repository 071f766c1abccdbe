package standin

import (
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
)

func TestPlantedFaultsAreFound(t *testing.T) {
	path, err := Build("testdata")
	if err != nil {
		t.Fatal(err)
	}
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	if err != nil {
		t.Fatal(err)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var (
		retain     func(*uintptr, int32) int32
		setCurrent func(uintptr) int32
		newStream  func(*uintptr, uint32) int32
		wait       func(uintptr) int32
		alloc      func(*uintptr, int) int32
		load       func(*uintptr, string) int32
		function   func(*uintptr, uintptr, string) int32
		upload     func(uintptr, *int32, int, uintptr) int32
		download   func(*int32, uintptr, int, uintptr) int32
		launch     func(f uintptr, gx, gy, gz, bx, by, bz, shared uint32, stream uintptr, args *unsafe.Pointer, extra uintptr) int32
	)
	for name, f := range map[string]any{
		"cuDevicePrimaryCtxRetain": &retain, "cuCtxSetCurrent": &setCurrent, "cuMemAlloc_v2": &alloc, "cuModuleLoadData": &load,
		"cuModuleGetFunction": &function, "cuMemcpyHtoDAsync_v2": &upload, "cuMemcpyDtoHAsync_v2": &download, "cuLaunchKernel": &launch,
		"cuStreamCreate": &newStream, "cuStreamSynchronize": &wait,
	} {
		purego.RegisterLibFunc(f, library, name)
	}

	const n = 128
	var context, buffer, module, kernel, stream, side uintptr
	if alloc(&buffer, 4*n) == 0 {
		t.Error("a call without a context succeeded")
	}
	if retain(&context, 0)|setCurrent(context)|alloc(&buffer, 4*n)|load(&module, ".entry reverse(")|function(&kernel, module, "reverse")|
		newStream(&stream, 1)|newStream(&side, 1) != 0 {
		t.Fatal("cannot set the kernel up")
	}
	for fault, name := range []string{"no fault", "an overrun", "a missing barrier", "a missing wait"} {
		values, want, which := make([]int32, n), make([]int32, n), int32(fault%3)
		for i := range values {
			values[i], want[i^63] = int32(i+n*fault), int32(i+n*fault)
		}
		status := upload(buffer, &values[0], 4*n, stream) |
			launch(kernel, n/64, 1, 1, 64, 1, 1, 0, stream, &[]unsafe.Pointer{unsafe.Pointer(&buffer), unsafe.Pointer(&which)}[0], 0)
		if name != "a missing wait" {
			status |= wait(stream)
		}
		status |= download(&values[0], buffer, 4*n, side)
		if (status != 0) != (fault == 1) || slices.Equal(values, want) != (fault == 0) {
			t.Errorf("with %s: status %d and %v", name, status, values)
		}
	}
}
