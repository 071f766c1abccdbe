// Package cuda binds the NVIDIA driver and launches the project's kernels.
//
// It is the layer under package gpu and is not part of the stable API: its names change with the kernels.
//
// NAME.cu holds templated device functions. Each one marked //cuda:kernel gets entry points in NAME.ptx and a typed
// launcher in NAME_gen.go; go generate writes both. docs/development.md describes the marks.
package cuda

//go:generate go run ../internal/cudagen/generate
