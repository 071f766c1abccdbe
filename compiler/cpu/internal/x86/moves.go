package x86

import (
	"sync"
	"unsafe"
)

// This file moves values of 4 or 8 bytes between memory and lanes, where they do not simply follow each other.
// Lanes are on the heap, so their addresses stay as they are.

var (
	vpermps, vblendps, vpmovzxbq               = extended(0x16), special(0x0c), extended(0x32)
	vunpcklps, vunpckhps, vunpcklpd, vunpckhpd = plain(0x14), plain(0x15), packed(0x14), packed(0x15)
)

// LargestStep is that of [Pick].
const LargestStep = 4

// A move is what its code finds in scratch. The code may change it.
type move struct {
	to               uintptr // which may end up beyond its memory
	toPitch, inPitch int     // in bytes, from one row to the next
	order            [8]int32
}

// lazily returns a function that loads code the first time, and returns nil if that failed.
func lazily(write func() assembler) func() *routine {
	return sync.OnceValue(func() *routine {
		if r, err := load(write()); err == nil {
			return r
		}
		return nil
	})
}

// target loads rax with where a move goes.
func (a *assembler) target() { a.raw(0x48, 0x8b, 0x02) }

// source returns the word of the input that word j of the output is, when every step-th value of so many words is picked.
func source(j, words, step int) int { return j/words*words*step + j%words }

var pickers = func() (all [2][LargestStep + 1]func() *routine) {
	for wide := range all {
		for step := 2; step <= LargestStep; step++ {
			all[wide][step] = lazily(func() (a assembler) {
				a.begin()
				a.target()
				a.vex(vload, 2, 0, address(rdx, 0, int(unsafe.Offsetof(move{}.order))))
				top := len(a)
				for k := range step {
					var mask byte
					for j := range 8 {
						mask |= flag(source(j, 1+wide, step)/8 == k, j)
					}
					a.vex(vpermps, 1, 2, address(rdi, 0, 32*k))
					a.vex(vblendps, 0, min(k, 1)^1, ymm(1), mask)
				}
				a.vex(vstore, 0, 0, address(rax, 1, 0))
				a.raw(0x48, 0x81, 0xc7) // add rdi
				a.int32(32 * step)
				a.repeat(top, 32)
				a.finish()
				return a
			})
		}
	}
	return all
}()

// Pick copies every step-th value of a size, for as many of n as it can, and returns how many that was.
func Pick(to, from unsafe.Pointer, size, step, n int) int {
	// A vector's loads reach past its last value, so at least one must follow.
	code, bytes := pickers[size/8][step](), (n-1)*size&^31
	if code == nil || bytes == 0 {
		return 0
	}
	m := move{to: uintptr(to)}
	for j := range m.order {
		m.order[j] = int32(source(j, size/4, step))
	}
	code.run(from, bytes, unsafe.Pointer(&m))
	return bytes / size
}

var zippers = [2]func() *routine{lazily(func() assembler { return zipCode(vunpcklps, vunpckhps) }), lazily(func() assembler { return zipCode(vunpcklpd, vunpckhpd) })}

// second loads rdx with a move's second input, which is at inPitch.
func (a *assembler) second() { a.raw(0x48, 0x8b, 0x52, byte(unsafe.Offsetof(move{}.inPitch))) }

func zipCode(low, high opcode) (a assembler) {
	a.begin()
	a.target()
	a.second()
	top := len(a)
	a.vex(vload, 0, 0, address(rdi, 1, 0))
	a.vex(low, 1, 0, address(rdx, 1, 0))
	a.vex(high, 2, 0, address(rdx, 1, 0))
	for k, halves := range []byte{0x20, 0x31} {
		a.vex(vperm2f128, 0, 1, ymm(2), halves)
		a.vex(vstore, 0, 0, address(rax, 2, 32*k))
	}
	a.repeat(top, 32)
	a.finish()
	return a
}

// Zip copies n values of a size from each of two lanes in turn, and reports whether it could. They must be whole vectors.
func Zip(to, first, second unsafe.Pointer, size, n int) bool {
	code := zippers[size/8]()
	if code == nil || n == 0 || n*size%32 != 0 {
		return false
	}
	code.run(first, n*size, unsafe.Pointer(&move{to: uintptr(to), inPitch: int(uintptr(second))}))
	return true
}

var blenders = [2]func() *routine{lazily(func() assembler { return blendCode(0) }), lazily(func() assembler { return blendCode(1) })}

func blendCode(wide int) (a assembler) {
	const zero, mask, size = 0, 1, 4
	a.begin()
	a.target()
	a.second()
	a.vex(vxor, zero, zero, ymm(zero))
	top := len(a)
	a.vex(pair{vpmovzxbd, vpmovzxbq}[wide], mask, 0, address(rdi, 1, 0))
	a.vex(vpsub[wide], mask, zero, ymm(mask))
	a.vex(vload, 2, 0, address(rax, size<<wide, 0))
	a.vex(vblend[wide], 2, 2, address(rdx, size<<wide, 0), mask<<4)
	a.vex(vstore, 2, 0, address(rax, size<<wide, 0))
	a.repeat(top, Lanes>>wide)
	a.finish()
	return a
}

// Blend copies the values of a size that are active, in as many whole groups of Lanes as there are, and returns the lanes that it covered.
func Blend(to, from unsafe.Pointer, size int, active []uint8) int {
	code, n := blenders[size/8](), len(active)/Lanes*Lanes
	if code == nil || n == 0 {
		return 0
	}
	code.run(unsafe.Pointer(&active[0]), n, unsafe.Pointer(&move{to: uintptr(to), inPitch: int(uintptr(from))}))
	return n
}

var transposers = [2]func() *routine{lazily(func() assembler { return transposeCode(8) }), lazily(func() assembler { return transposeCode(4) })}

// transposeCode turns squares of n by n values, from a strip of n rows into a strip of n columns.
func transposeCode(n int) (a assembler) {
	a.begin()
	top := len(a)
	a.raw(0x48, 0x89, 0xf8) // mov rax, rdi
	for r := range n {
		a.vex(vload, r, 0, address(rax, 1, 0))
		a.raw(0x48, 0x03, 0x42, byte(unsafe.Offsetof(move{}.inPitch))) // add rax
	}
	// Each round interleaves pairs of vectors in ever larger pieces, and leaves them in the other half of the registers.
	base := 0
	round := func(distance int, low, high opcode, lowChoice, highChoice []byte, places func(i int) (int, int)) {
		for i := range n {
			if i&distance == 0 {
				first, second := places(i)
				a.vex(low, 8-base+first, base+i, ymm(base+i+distance), lowChoice...)
				a.vex(high, 8-base+second, base+i, ymm(base+i+distance), highChoice...)
			}
		}
		base = 8 - base
	}
	beside := func(i int) (int, int) { return i, i + 1 }
	if n == 8 {
		round(1, vunpcklps, vunpckhps, nil, nil, beside)
		round(2, vunpcklpd, vunpckhpd, nil, nil, func(i int) (int, int) { return i + i%2, i + i%2 + 1 })
	} else {
		round(1, vunpcklpd, vunpckhpd, nil, nil, beside)
	}
	round(n/2, vperm2f128, vperm2f128, []byte{0x20}, []byte{0x31}, func(i int) (int, int) { return i, i + n/2 })
	a.target()
	for r := range n {
		a.vex(vstore, base+r, 0, address(rax, 0, 0))
		a.raw(0x48, 0x03, 0x42, byte(unsafe.Offsetof(move{}.toPitch)))
	}
	a.raw(0x48, 0x89, 0x02) // mov [rdx], rax
	a.repeat(top, 32)
	a.finish()
	return a
}

// Transpose sets to[c][r] = from[r][c] for values of a size, in as many whole squares as there are, and returns the rows
// and columns that it covered. Pitches are in bytes.
func Transpose(to unsafe.Pointer, toPitch int, from unsafe.Pointer, inPitch, size, rows, columns int) (int, int) {
	code, side := transposers[size/8](), 32/size
	if rows, columns = rows/side*side, columns/side*side; code == nil || rows*columns == 0 {
		return 0, 0
	}
	for r := 0; r < rows; r += side {
		m := move{to: uintptr(to) + uintptr(r*size), toPitch: toPitch, inPitch: inPitch}
		code.run(unsafe.Add(from, r*inPitch), columns*size, unsafe.Pointer(&m))
	}
	return rows, columns
}
