// Package compiler has no code of its own. Package ir is the program of loops, and cpu and ptx are its back ends.
// It knows nothing of arrays or of Go's syntax: gpu/core writes array operations in it, and kernel/internal/translate
// the functions of cells. It is not part of the stable API.
package compiler
