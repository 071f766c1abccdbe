package devicetest

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
)

const modelsVariable = "GOPHERSCOPE_STANDIN_DEVICES"

// several loads a copy of the stand-in, so that the device of [CUDA] stays the only one of its driver.
var several = sync.OnceValues(func() (_ []*gpu.Device, err error) {
	path, err := library()
	if err != nil {
		return nil, err
	}
	code, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "standin")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path = filepath.Join(folder, "several.so")
	defer os.Unsetenv(driverVariable)
	defer os.Unsetenv(modelsVariable)
	if err := errors.Join(os.WriteFile(path, code, 0o600), os.Setenv(driverVariable, path), os.Setenv(modelsVariable, "aaa")); err != nil {
		return nil, err
	}
	first, err := gpu.Open("cuda")
	if err != nil {
		return nil, err
	}
	return append([]*gpu.Device{first}, first.Peers()...), nil
})

// Several returns GPUs that are each other's peers: the machine's if it has several, and else three stand-ins.
// It skips the test on a machine with one GPU. The test must not be parallel.
func Several(t testing.TB) []*gpu.Device {
	t.Helper()
	if d := CUDA(t); len(d.Peers()) > 0 {
		return append([]*gpu.Device{d}, d.Peers()...)
	} else if !isStandIn(d) {
		t.Skip("there is only one GPU")
	}
	devices, err := several()
	if err != nil {
		t.Fatal(err)
	}
	return devices
}
