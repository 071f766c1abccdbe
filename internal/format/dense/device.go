package dense

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/storage"
)

// ToDevice returns the values as an array on d. On the CPU it takes over their memory.
func (a *Array) ToDevice(d *gpu.Device) *gpu.Array {
	host := storage.NewArray(gpu.CPU(), int(a.Type), a.Shape, &storage.Block{Host: a.Data}).(*gpu.Array)
	if d == gpu.CPU() {
		return host
	}
	defer host.Free()
	return host.To(d)
}
