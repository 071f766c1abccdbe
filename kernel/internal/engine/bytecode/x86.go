package bytecode

import (
	"encoding/binary"
	"slices"
)

// The processor's registers. AX, CX, DX and X0 to X2 are scratch; DI, SI and R8 hold an entrance's parameters, and R14 the goroutine.
const (
	ax, cx, dx, di = 0, 1, 2, 7
	x0, x1         = 0, 1
)

// Opcodes that take a register and a place in memory.
const (
	movLoad, movStore = "\x48\x8b", "\x48\x89"
	lea, cmp, add     = "\x48\x8d", "\x48\x3b", "\x48\x03"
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

type assembler struct {
	text  []byte
	at    int32 // the instruction being translated
	jumps []fixup
	exits []fixup
	held
}

// held says which words of the machine's registers are also in AX and X0, which is quicker than memory.
type held struct{ ax, x0 reg }

var nothing = held{-1, -1}

// A fixup is a jump whose distance, the four bytes before end, is still to be filled in.
type fixup struct {
	end int
	to  int32 // the instruction to go to, or the result to return
}

// assembleAMD64 returns the processor's code, and where Go can enter it for each instruction.
func assembleAMD64(code []instruction) (text []byte, entries []int) {
	before := predecessors(code)
	a, starts, states := &assembler{}, make([]int, len(code)), make([]held, len(code))
	ends := make([]held, len(code))
	for i := range code {
		a.at, starts[i], a.held = int32(i), len(a.text), nothing
		if slices.ContainsFunc(before[i], func(from int) bool { return from >= i }) {
			a.poll()
		} else if len(before[i]) == 1 {
			a.held = ends[before[i][0]]
		}
		entries, states[i] = append(entries, len(a.text)), a.held
		a.instruction(&code[i])
		ends[i] = a.held
	}
	for i, state := range states {
		if state != nothing {
			entries[i] = a.restore(state, entries[i])
		}
	}
	for _, jump := range a.jumps {
		a.patch(jump.end, starts[jump.to])
	}
	for _, exit := range a.exits {
		a.patch(exit.end, len(a.text))
		a.leave(exit.to)
	}
	return a.text, entries
}

// predecessors returns, for each instruction, those that may come just before it.
func predecessors(code []instruction) [][]int {
	before := make([][]int, len(code)+1)
	for i, in := range code {
		if in.branches() {
			before[in.yes], before[in.no] = append(before[in.yes], i), append(before[in.no], i)
		} else if in.op != opReturn {
			before[i+1] = append(before[i+1], i)
		}
	}
	return before
}

func (a *assembler) patch(end, target int) {
	binary.LittleEndian.PutUint32(a.text[end-4:], uint32(target-end))
}

// poll comes at the head of a loop.
func (a *assembler) poll() {
	a.raw("\x83\x3e\x00") // cmp dword [si], 0
	a.exits = append(a.exits, fixup{a.jcc(notEqual), ^a.at})
	a.raw("\x49\x3b\x66\x10") // cmp sp, [r14+16], by which a Go function learns that it is to yield
	a.exits = append(a.exits, fixup{a.jcc(notAbove), ^a.at})
}

// restore writes a way in to code that counts on what is held, and returns its offset.
func (a *assembler) restore(state held, code int) int {
	start := len(a.text)
	a.with(movLoad, ax, max(state.ax, 0))
	a.with(movsdLoad, x0, max(state.x0, 0))
	a.patch(a.jcc(always), code)
	return start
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

// fetch brings a word to AX. An instruction that then changes AX ends with put.
func (a *assembler) fetch(word reg) {
	switch word {
	case a.ax:
	case a.x0:
		a.raw("\x66\x48\x0f\x7e\xc0") // movq ax, x0
	default:
		a.with(movLoad, ax, word)
	}
	a.ax = word
}

func (a *assembler) put(word reg) {
	a.with(movStore, ax, word)
	if a.ax = word; a.x0 == word {
		a.x0 = nothing.x0
	}
}

// fetchFloat brings a word to X0 or X1.
func (a *assembler) fetchFloat(to byte, word reg) {
	switch word {
	case a.x0:
		if to != x0 {
			a.raw("\x0f\x28\xc8") // movaps x1, x0
		}
	case a.ax:
		a.text = append(a.text, 0x66, 0x48, 0x0f, 0x6e, 0xc0|to<<3) // movq to, ax
	default:
		a.with(movsdLoad, to, word)
	}
	if to == x0 {
		a.x0 = word
	}
}

// onFloats writes op x0, x1 for two words.
func (a *assembler) onFloats(op string, first, second reg) {
	a.fetchFloat(x1, second)
	a.fetchFloat(x0, first)
	a.raw(op + "\xc1")
}

func (a *assembler) move(to, from reg) {
	a.fetch(from)
	a.put(to)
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
