// Package cuda binds the NVIDIA driver, and keeps the pool of device memory. It is not part of the stable API.
//
// The folder src holds the kernels that are written by hand, and package launch what is generated from them.
package cuda

//go:generate go run ../tools/cudagen/generate
