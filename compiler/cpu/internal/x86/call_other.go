//go:build !amd64

package x86

import "unsafe"

func call(*byte, unsafe.Pointer, int, unsafe.Pointer) { panic("x86: not Usable on this processor") }
