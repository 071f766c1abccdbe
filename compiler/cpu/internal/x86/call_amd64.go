package x86

import "unsafe"

//go:noescape
func call(code *byte, pointer unsafe.Pointer, count int, scratch unsafe.Pointer)
