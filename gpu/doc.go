// Package gpu provides n-dimensional arrays that live on a GPU or on the CPU, and compute where they live.
//
// An [Array] is row-major, and never changes: each operation returns a new one, so a cell can be run
// twice. New arrays are made on the [Default] device, which is CUDA where the driver loads. Operations on CUDA are
// queued and return at once; reading a result waits for it. Mixing devices panics: move an array with [Array.To].
//
// # Fusion
//
// A call checks its arguments at once, and its values are computed when something needs them. By then the operations that
// lead to them are known, and are compiled into a few passes over memory, often one. That never changes a bit of a
// result. [Explain] shows the passes.
//
// # Element types
//
// Arrays store any of Go's sized number types. Arithmetic first widens its operands:
//
//	int8, uint8, int16, uint16   int32, or float32 beside a float
//	int32                        int32, or float64 beside a float
//	uint32, int64                int64, or float64 beside a float
//	uint64                       float64
//
// The result has the wider of the two types, and is complex if either is. A Go number beside an array does not widen
// it further than its kind requires: a float32 array times 0.5 is float32. Integers wrap on overflow. Division and
// functions such as Sqrt treat integers as if beside a float. Comparisons give uint8 masks of 0 and 1.
//
// # Broadcasting
//
// Shapes are lined up at their last axes. An axis of length 1, or a missing one, stretches to match the other's.
// Wherever an axis is named, a negative number counts from the last.
//
// # Errors and memory
//
// A wrong shape, type or device, use after Free, and running out of memory all panic with an [*Error], so that calls
// chain; [Try] turns that into an error. Unreachable arrays are collected, on the device too. [Array.Free] only makes
// it happen sooner.
package gpu
