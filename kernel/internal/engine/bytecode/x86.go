package bytecode

import (
	"encoding/binary"
	"math"
)

// The processor's registers. AX, CX, DX and X0 to X2 are scratch; DI, SI and R8 hold an entrance's parameters, and R14 the goroutine.
const (
	ax, cx, dx, di = 0, 1, 2, 7
	x0             = 0
)

// Opcodes that take a register and a place in memory.
const (
	movLoad, movStore = "\x48\x8b", "\x48\x89"
	lea, cmp, add     = "\x48\x8d", "\x48\x3b", "\x48\x03"
	movssLoad         = "\xf3\x0f\x10"
	movsdLoad         = "\xf2\x0f\x10"
	movsdStore        = "\xf2\x0f\x11"
	ucomiss, ucomisd  = "\x0f\x2e", "\x66\x0f\x2e"
)

// A condition is the low half of a conditional jump's opcode. Its last bit negates it.
type condition byte

const (
	below, notBelow, equal, notEqual, notAbove, above condition = 2, 3, 4, 5, 6, 7
	negative, unordered, less, always                 condition = 8, 10, 12, 16
)

var (
	integerForms = map[opcode]string{opAdd: add, opSub: "\x48\x2b", opMul: "\x48\x0f\xaf", opAnd: "\x48\x23", opOr: "\x48\x0b", opXor: "\x48\x33"}
	floatForms   = map[opcode]string{
		opAdd64: "\xf2\x0f\x58", opSub64: "\xf2\x0f\x5c", opMul64: "\xf2\x0f\x59", opDiv64: "\xf2\x0f\x5e",
		opAdd32: "\xf3\x0f\x58", opSub32: "\xf3\x0f\x5c", opMul32: "\xf3\x0f\x59", opDiv32: "\xf3\x0f\x5e",
	}
	// toFloatForms are sqrtsd, cvtsi2sd, cvtsi2ss, cvtss2sd and cvtsd2ss.
	toFloatForms = map[opcode]string{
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

type assembler struct {
	text  []byte
	at    int32 // the instruction being translated
	jumps []fixup
	exits []fixup
}

// A fixup is a jump whose distance, the four bytes before end, is still to be filled in.
type fixup struct {
	end int
	to  int32 // the instruction to go to, or the result to return
}

// assembleAMD64 returns the processor's code, and where in it each instruction can be entered.
func assembleAMD64(code []instruction) (text []byte, entries []int) {
	heads := map[int32]bool{}
	for i, in := range code {
		for _, to := range []int32{in.yes, in.no} {
			heads[to] = heads[to] || in.branches() && int(to) <= i
		}
	}
	a, starts := &assembler{}, make([]int, len(code))
	for i := range code {
		if a.at, starts[i] = int32(i), len(a.text); heads[a.at] {
			a.raw("\x83\x3e\x00") // cmp dword [si], 0
			a.exits = append(a.exits, fixup{a.jcc(notEqual), ^a.at})
			a.raw("\x49\x3b\x66\x10") // cmp sp, [r14+16], by which a Go function learns that it is to yield
			a.exits = append(a.exits, fixup{a.jcc(notAbove), ^a.at})
		}
		entries = append(entries, len(a.text))
		a.instruction(&code[i])
	}
	patch := func(l fixup, target int) { binary.LittleEndian.PutUint32(a.text[l.end-4:], uint32(target-l.end)) }
	for _, l := range a.jumps {
		patch(l, starts[l.to])
	}
	for _, l := range a.exits {
		patch(l, len(a.text))
		a.leave(l.to)
	}
	return a.text, entries
}

func (a *assembler) raw(bytes string) { a.text = append(a.text, bytes...) }

func (a *assembler) immediate(op string, n int) {
	a.text = binary.LittleEndian.AppendUint32(append(a.text, op...), uint32(n))
}

// memory writes an operation on a register and on what lies at a distance from another.
func (a *assembler) memory(op string, register, base byte, distance int) {
	a.raw(op)
	a.text = append(a.text, 0x80|register<<3|base)
	a.immediate("", distance)
}

// with is memory for a word of the machine's registers.
func (a *assembler) with(op string, register byte, word reg) { a.memory(op, register, di, int(word)) }

func (a *assembler) move(to, from reg) {
	a.with(movLoad, ax, from)
	a.with(movStore, ax, to)
}

func (a *assembler) leave(result int32) {
	a.immediate("\xb8", int(result)) // mov ax, result
	a.raw("\xc3")                    // ret
}

func (a *assembler) jcc(c condition) (end int) {
	if c == always {
		a.immediate("\xe9", 0)
	} else {
		a.immediate(string([]byte{0x0f, 0x80 | byte(c)}), 0)
	}
	return len(a.text)
}

// exitIf leaves the instruction to Go, which starts it afresh.
func (a *assembler) exitIf(c condition) { a.exits = append(a.exits, fixup{a.jcc(c), a.at}) }

// barrier comes before a pointer is written. The collector cannot start to mark until the code has returned.
func (a *assembler) barrier() {
	a.raw("\x41\x80\x38\x00") // cmp byte [r8], 0
	a.exitIf(notEqual)
}

func (a *assembler) jump(c condition, to int32) {
	if c != always || to != a.at+1 {
		a.jumps = append(a.jumps, fixup{a.jcc(c), to})
	}
}

func (a *assembler) instruction(in *instruction) {
	switch {
	case in.op <= opReturn || in.n > math.MaxInt32/2 && in.op != opMask:
		a.leave(a.at)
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
	result := byte(ax)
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
		a.with(movLoad, ax, in.b)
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
			result = dx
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
	a.with(movStore, result, in.a)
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
		a.with(movLoad, ax, in.b)
		a.raw(negate + "\x66\x48\x0f\x6e\xc0") // movq x0, ax
		a.with(movLoad, ax, in.c)
		a.raw(negate + "\x66\x48\x0f\x6e\xc8")                      // movq x1, ax
		a.raw("\x0f\x28\xd0" + "\xf2\x0f\x5d\xc1")                  // movaps x2, x0; minsd x0, x1
		a.raw("\x0f\x28\xc8" + "\xf2\x0f\x5d\xca")                  // movaps x1, x0; minsd x1, x2
		a.raw("\x66\x0f\xeb\xc1" + "\x66\x48\x0f\x7e\xc0" + negate) // por x0, x1; movq ax, x0
	default:
		if form, ok := toFloatForms[in.op]; ok {
			a.raw("\x0f\x57\xc0") // xorps x0, x0
			a.with(form, x0, in.b)
		} else {
			a.with(map[bool]string{false: movsdLoad, true: movssLoad}[in.op >= opAdd32], x0, in.b)
			a.with(floatForms[in.op], x0, in.c)
		}
		a.with(movsdStore, x0, in.a)
		return
	}
	a.with(movStore, ax, in.a)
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
		a.with(movLoad, ax, in.b+map[opcode]reg{opCheckNil: pointerWord}[in.op])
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
		a.with(movStore, cx, in.c+pointerWord)
		a.move(in.a+pointerWord, in.b+pointerWord)
		a.move(in.a+capacityWord, in.b+capacityWord)
		a.with(movLoad, ax, in.b)
		a.memory(lea, ax, ax, 1)
		a.with(movStore, ax, in.a)
	case isHeader:
		for i, word := range wordsOf[header] {
			if in.op >= opStorePointer {
				a.with(movLoad, ax, in.a+word)
				a.memory(movStore, ax, cx, distance+8*i)
			} else {
				a.memory(movLoad, ax, cx, distance+8*i)
				a.with(movStore, ax, in.a+word)
			}
		}
	case loadForms[in.op] != "":
		a.memory(loadForms[in.op], ax, cx, distance)
		a.with(movStore, ax, in.a)
	case storeForms[in.op] != "":
		a.with(movLoad, ax, in.a)
		a.memory(storeForms[in.op], ax, cx, distance)
	default:
		a.memory(lea, cx, cx, distance)
		a.with(movStore, cx, in.a+pointerWord)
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
		a.with(movLoad, ax, in.b+pointerWord)
		a.memory(movLoad, ax, ax, 0)
		a.with(cmp, ax, in.c+pointerWord)
	case opLess64, opAtMost64, opEqual64: // c against b, since a NaN is not above
		a.with(movsdLoad, x0, in.c)
		a.with(ucomisd, x0, in.b)
	case opLess32, opAtMost32, opEqual32:
		a.with(movssLoad, x0, in.c)
		a.with(ucomiss, x0, in.b)
	default:
		a.with(movLoad, ax, in.b)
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
