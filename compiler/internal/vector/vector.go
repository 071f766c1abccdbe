// Package vector holds the CPU back end's loops.
package vector

import "golang.org/x/sys/cpu"

//go:generate go run ../../../tools/avx -out avx2_amd64.s -stubs avx2_amd64.go -pkg vector

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

const lanes = 8
