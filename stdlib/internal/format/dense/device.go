package dense

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// ToDevice returns the values as an array on d. On the CPU it takes over their memory.
func (a *Array) ToDevice(d *gpu.Device) *gpu.Array {
	host := raw.WrapBytes(a.Type, a.Data, a.Shape)
	if d == gpu.CPU() {
		return host
	}
	defer host.Free()
	return host.To(d)
}

// FromDevice returns an array's values, which must not be changed, and a function to call once they are no longer needed.
func FromDevice(a *gpu.Array) (_ *Array, release func()) {
	host, release := a, func() {}
	if a.Device() != gpu.CPU() {
		host = a.To(gpu.CPU())
		release = host.Free
	}
	return &Array{Header{Type: a.DType(), Shape: a.Shape()}, raw.Bytes(host)}, release
}
