package bytecode

import "math"

// This file gives each instruction its form on amd64.

var (
	integerForms = map[opcode]string{opAdd: add, opSub: "\x48\x2b", opMul: "\x48\x0f\xaf", opAnd: "\x48\x23", opOr: "\x48\x0b", opXor: "\x48\x33"}
	floatForms   = map[opcode]string{
		opAdd64: "\xf2\x0f\x58", opSub64: "\xf2\x0f\x5c", opMul64: "\xf2\x0f\x59", opDiv64: "\xf2\x0f\x5e",
		opAdd32: "\xf3\x0f\x58", opSub32: "\xf3\x0f\x5c", opMul32: "\xf3\x0f\x59", opDiv32: "\xf3\x0f\x5e",
		opSqrt: "\xf2\x0f\x51", opIntTo64: "\xf2\x48\x0f\x2a", opIntTo32: "\xf3\x48\x0f\x2a", opWiden: "\xf3\x0f\x5a", opRound: "\xf2\x0f\x5a",
	}
	loadForms = map[opcode]string{
		opLoadInt8: "\x48\x0f\xbe", opLoadUint8: "\x0f\xb6", opLoadInt16: "\x48\x0f\xbf", opLoadUint16: "\x0f\xb7",
		opLoadInt32: "\x48\x63", opLoadUint32: "\x8b", opLoad: movLoad, opIndexLoad32: "\x8b", opIndexLoad: movLoad,
	}
	storeForms = map[opcode]string{
		opStore8: "\x88", opStore16: "\x66\x89", opStore32: "\x89", opStore: movStore, opIndexStore32: "\x89", opIndexStore: movStore,
	}
	// headers are the values with pointers in them.
	headers = map[opcode]class{
		opLoadPointer: pointers, opLoadString: stringHeaders, opLoadSlice: sliceHeaders, opLoadInterface: interfaces,
		opStorePointer: pointers, opStoreString: stringHeaders, opStoreSlice: sliceHeaders, opStoreInterface: interfaces,
	}
)

func (a *assembler) instruction(in *instruction) {
	switch {
	case in.op <= opReturn || in.n > math.MaxInt32/2 && in.op != opMask:
		a.leave(a.at)
		a.held = nothing
	case in.branches():
		a.branch(in)
	case in.op >= opCheckNil:
		a.access(in)
	case in.op >= opAdd64:
		a.float(in)
	default:
		a.integer(in)
	}
}

func (a *assembler) integer(in *instruction) {
	switch in.op {
	case opMovePointer:
		a.barrier()
		a.move(in.a+pointerWord, in.b+pointerWord)
		return
	case opMoveAll:
		a.barrier()
		for word := headWord; word <= capacityWord; word += 8 {
			a.move(in.a+word, in.b+word)
		}
		return
	case opSet:
		a.immediate("\xb8", in.n) // mov ax, n
	default:
		a.fetch(in.b)
	}
	switch in.op {
	case opMove, opSet:
	case opAndNot:
		a.with(movLoad, cx, in.c)
		a.raw("\x48\xf7\xd1" + "\x48\x21\xc8") // not cx; and ax, cx
	case opLeft, opRightUnsigned:
		a.with(movLoad, cx, in.c)
		a.raw(map[opcode]string{opLeft: "\x48\xd3\xe0", opRightUnsigned: "\x48\xd3\xe8"}[in.op]) // shl or shr ax, cl
		a.raw("\x48\x83\xf9\x40" + "\x48\x19\xd2" + "\x48\x21\xd0")                              // cmp cx, 64; sbb dx, dx; and ax, dx
	case opRight:
		a.with(movLoad, cx, in.c)
		a.immediate("\xba", 63)                                     // mov dx, 63
		a.raw("\x48\x39\xd1" + "\x48\x0f\x47\xca" + "\x48\xd3\xf8") // cmp cx, dx; cmova cx, dx; sar ax, cl
	case opDiv, opRem, opDivUnsigned, opRemUnsigned:
		a.with(movLoad, cx, in.c)
		a.raw("\x48\x8d\x51\x01" + "\x48\x83\xfa\x01") // lea dx, [cx+1]; cmp dx, 1: the processor may trap on 0 and on -1
		if a.exitIf(notAbove); in.op == opDiv || in.op == opRem {
			a.raw("\x48\x99" + "\x48\xf7\xf9") // cqo; idiv cx
		} else {
			a.raw("\x31\xd2" + "\x48\xf7\xf1") // xor dx, dx; div cx
		}
		if in.op == opRem || in.op == opRemUnsigned {
			a.raw("\x48\x89\xd0") // mov ax, dx
		}
	case opMin, opMax:
		a.with(cmp, ax, in.c)
		a.with(map[opcode]string{opMin: "\x48\x0f\x4f", opMax: "\x48\x0f\x4c"}[in.op], ax, in.c) // cmovg or cmovl
	case opExtend:
		a.raw(map[int]string{56: "\x48\x0f\xbe\xc0", 48: "\x48\x0f\xbf\xc0", 32: "\x48\x98"}[in.n]) // movsx
	case opMask:
		a.immediate("\x25", in.n) // and ax, n, in 32 bits, which clears the rest
	default:
		a.with(integerForms[in.op], ax, in.c)
	}
	a.put(in.a)
}

func (a *assembler) float(in *instruction) {
	switch in.op {
	case opToInt:
		a.with("\xf2\x48\x0f\x2c", ax, in.b) // cvttsd2si
	case opToInt32:
		a.with("\xf2\x0f\x2c", ax, in.b)
		a.raw("\x48\x98") // cdqe
	case opMin64, opMax64: // max(b, c) is -min(-b, -c), and taking min twice keeps a NaN or a negative zero from either side
		negate := map[opcode]string{opMax64: "\x48\x0f\xba\xf8\x3f"}[in.op] // btc ax, 63
		a.fetch(in.b)
		a.raw(negate + "\x66\x48\x0f\x6e\xc0") // movq x0, ax
		a.held = nothing
		a.fetch(in.c)
		a.raw(negate + "\x66\x48\x0f\x6e\xc8")                      // movq x1, ax
		a.raw("\x0f\x28\xd0" + "\xf2\x0f\x5d\xc1")                  // movaps x2, x0; minsd x0, x1
		a.raw("\x0f\x28\xc8" + "\xf2\x0f\x5d\xca")                  // movaps x1, x0; minsd x1, x2
		a.raw("\x66\x0f\xeb\xc1" + "\x66\x48\x0f\x7e\xc0" + negate) // por x0, x1; movq ax, x0
	default:
		switch in.op {
		case opIntTo64, opIntTo32:
			a.fetch(in.b)
			a.raw("\x0f\x57\xc0" + floatForms[in.op] + "\xc0") // xorps x0, x0; op x0, ax
		case opSqrt, opWiden, opRound:
			a.fetchFloat(x0, in.b)
			a.raw(floatForms[in.op] + "\xc0") // op x0, x0
		default:
			a.onFloats(floatForms[in.op], in.b, in.c)
		}
		a.with(movsdStore, x0, in.a)
		if a.x0 = in.a; a.ax == in.a {
			a.ax = nothing.ax
		}
		return
	}
	a.put(in.a)
}

// access translates the instructions that check an operand, make an address, or reach memory.
func (a *assembler) access(in *instruction) {
	header, isHeader := headers[in.op]
	if isHeader || in.op == opOffset || in.op == opIndex || in.op == opLengthen {
		a.barrier()
	}
	distance := in.n // from cx
	switch in.op {
	case opCheckNil, opCheckShift:
		a.fetch(in.b + map[opcode]reg{opCheckNil: pointerWord}[in.op])
		a.raw("\x48\x85\xc0") // test ax, ax
		a.exitIf(map[opcode]condition{opCheckNil: equal, opCheckShift: negative}[in.op])
		return
	case opIndex, opIndexLoad, opIndexLoad32, opIndexStore, opIndexStore32, opLengthen:
		index, limit := in.c, in.b
		if in.op == opLengthen {
			index, limit = in.b, in.b+capacityWord
		}
		a.with(movLoad, cx, index)
		a.with(cmp, cx, limit)
		a.exitIf(notBelow)
		a.immediate("\x48\x69\xc9", in.n) // imul cx, cx, n
		a.with(add, cx, in.b+pointerWord)
		distance = 0
	default:
		a.with(movLoad, cx, in.b+pointerWord)
	}
	switch {
	case in.op == opLengthen:
		a.raw("\x48\x89\xc8") // mov ax, cx
		a.put(in.c + pointerWord)
		a.move(in.a+pointerWord, in.b+pointerWord)
		a.move(in.a+capacityWord, in.b+capacityWord)
		a.fetch(in.b)
		a.memory(lea, ax, ax, 1)
		a.put(in.a)
	case isHeader:
		for i, word := range wordsOf[header] {
			if in.op >= opStorePointer {
				a.fetch(in.a + word)
				a.memory(movStore, ax, cx, distance+8*i)
			} else {
				a.memory(movLoad, ax, cx, distance+8*i)
				a.put(in.a + word)
			}
		}
	case loadForms[in.op] != "":
		a.memory(loadForms[in.op], ax, cx, distance)
		a.put(in.a)
	case storeForms[in.op] != "":
		a.fetch(in.a)
		a.memory(storeForms[in.op], ax, cx, distance)
	default:
		a.memory(lea, cx, cx, distance)
		a.raw("\x48\x89\xc8") // mov ax, cx
		a.put(in.a + pointerWord)
	}
}

var conditions = map[opcode]condition{
	opLess: less, opLessUnsigned: below, opEqual: equal, opHolds: equal, opJump: always,
	opLess64: above, opAtMost64: notBelow, opEqual64: equal, opLess32: above, opAtMost32: notBelow, opEqual32: equal,
}

func (a *assembler) branch(in *instruction) {
	switch in.op {
	case opJump:
		a.jump(always, in.yes)
		return
	case opHolds:
		a.with(movLoad, cx, in.b+pointerWord)
		a.memory(movLoad, cx, cx, 0)
		a.with(cmp, cx, in.c+pointerWord)
	case opLess64, opAtMost64, opEqual64: // c against b, since a NaN is not above
		a.onFloats(ucomisd, in.c, in.b)
	case opLess32, opAtMost32, opEqual32:
		a.onFloats(ucomiss, in.c, in.b)
	default:
		a.fetch(in.b)
		a.with(cmp, ax, in.c)
	}
	if in.op == opEqual64 || in.op == opEqual32 {
		a.jump(unordered, in.no)
	}
	if c := conditions[in.op]; in.yes == a.at+1 {
		a.jump(c^1, in.no)
	} else {
		a.jump(c, in.yes)
		a.jump(always, in.no)
	}
}
