// Package launch has a typed launcher for each kernel in cuda/src. It is not part of the stable API.
//
// All else in this folder is generated: each function of NAME.cu that is marked //cuda:kernel gets entry points in
// NAME.ptx and a launcher in NAME_gen.go. docs/primitives.md describes the marks.
package launch
