// Package ptx writes a CUDA kernel for each kind of Fourier transform whose lines fit in shared memory.
//
// A block takes a few lines through the stages of Stockham's algorithm. A thread keeps its butterflies in registers,
// and shared memory only passes them from one stage to the next. With the length known, nearly every address is a
// register plus a constant, and padding with zeros or dropping results removes arithmetic.
package ptx

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
)

// LargestPrime is the largest that has a butterfly.
const LargestPrime = 31

// A Transform is what a kernel does along the middle axis of an (outer, length, inner) array.
type Transform struct {
	N, Length, Keep       int // of the transform, of the input and of the output
	Size                  int // bytes in a complex number
	Inverse               bool
	RealIn, RealOut       bool
	Aligned               bool // the input begins at a multiple of Size
	ColumnsIn, ColumnsOut bool // inner > 1

	Core   int // the length of the complex transform: N, or N/2 if pairs of real numbers are its elements
	Padded int // Core, or the length of Bluestein's convolution
	Rest   int // if not 0, this is the first step of a transform of length N*Rest
}

// The words of a kernel's argument.
const (
	Out      = iota
	In       // addresses of the arrays
	Twiddles // and of the tables
	Chirp
	Spectrum
	Halves
	Lines    // outer*inner
	InnerIn  // of the input
	InnerOut // of the output, which differs in a first step
	Words
)

// A Plan is how a transform is shared among the threads of a block.
type Plan struct {
	Transform
	Width    int // lines in a block
	team     int // threads on a line
	radices  []int
	elements int // the most elements that a thread holds
}

const (
	mostThreads   = 1024
	registerFile  = 1 << 16
	sectorBytes   = 32
	bankBytes     = 128
	warp          = 32
	mostRegisters = 255
)

// These did best on an H200.
const (
	blockThreads   = 128 // at least: small blocks let some load while others compute
	spareRegisters = 32  // of a thread, beside its elements
	wideTileBytes  = 80 << 10
)

// NewPlan returns nil if the lines do not fit in so many bytes of shared memory, or in the registers.
func NewPlan(t Transform, room int) *Plan {
	if t.Padded*t.Size > room {
		return nil
	}
	largest := 16
	switch {
	case t.Size == 8 && t.Padded > 256:
		largest = 32
	case !t.ColumnsIn && t.Padded >= 8:
		largest = min(largest, t.Padded/2) // a row to each thread would waste most of every sector
	}
	for _, largest := range []int{largest, 16, 32} {
		if p := planWith(t, largest, room); p != nil {
			return p
		}
	}
	return nil
}

func planWith(t Transform, largest, room int) *Plan {
	var radices []int
	for r := 2; r <= max(largest, LargestPrime); r++ {
		if r <= largest || radix.Rough(r, r-1) == r {
			radices = append(radices, r)
		}
	}
	p := &Plan{Transform: t, radices: radix.Stages(t.Padded, radices)}
	p.chooseTeam(max(p.radices[0], largest*5/4))
	narrowest := 1
	if t.ColumnsIn {
		narrowest = sectorBytes / t.Size
		if p.Width = bankBytes / t.Size; t.Padded*bankBytes > wideTileBytes {
			p.Width /= 2
		}
		for p.Threads() < blockThreads {
			p.Width *= 2
		}
	} else {
		p.Width = fullestWidth(p.team)
	}
	for ; p.Width >= narrowest; p.Width /= 2 {
		if p.Threads() <= mostThreads && p.residents() > 0 && p.SharedBytes() <= room {
			return p
		}
	}
	return nil
}

func ceil(a, b int) int { return (a + b - 1) / b }

// chooseTeam finds the number of threads on a line that leaves the fewest idle, if each may hold so many elements.
func (p *Plan) chooseTeam(most int) {
	least := math.MaxInt
	for each := 1; each <= 4; each++ {
		for _, r := range slices.Backward(p.radices) {
			team, work, held := ceil(p.Padded/r, each), 0, 0
			for _, r := range p.radices {
				mine := ceil(p.Padded/r, team) * r
				work, held = work+mine*team, max(held, mine)
			}
			if held <= most && work < least {
				least, p.team, p.elements = work, team, held
			}
		}
	}
	if p.team == 0 {
		p.chooseTeam(most + 4)
	}
}

// fullestWidth returns the number of rows, for a small block, that best fills its last warp.
func fullestWidth(team int) (best int) {
	fullest := 0.0
	for width := ceil(blockThreads, team); best == 0 || width*team <= 2*blockThreads; width++ {
		if full := float64(width*team) / float64(ceil(width*team, warp)); full > fullest {
			best, fullest = width, full
		}
	}
	return best
}

// Threads returns the size of a block.
func (p *Plan) Threads() int { return p.Width * p.team }

// residents returns how many blocks the registers of a multiprocessor should hold. It gives each a quarter of its warps.
func (p *Plan) residents() int {
	registers := min(ceil(p.elements*p.Size/4+spareRegisters, 8)*8, mostRegisters+1)
	return min(registerFile/4/warp/registers*4, mostThreads*3/2/warp) / ceil(p.Threads(), warp)
}

// gap returns the padding after each group that a stage writes to shared memory, which spreads neighbouring threads
// over the banks. The stage has radix r, and those before it have the product done.
func (p *Plan) gap(done, r int) int {
	banks := bankBytes / p.Size
	if p.ColumnsIn {
		banks /= p.Width
	}
	switch {
	case done >= banks:
		return 0
	case done == 1:
		return 1 - r%2
	}
	return (banks - done*(r-1)%banks) % banks
}

// stages returns the radices of the transform, or of the second one of a convolution, which begins as the first ends.
func (p *Plan) stages(second bool) []int {
	radices := slices.Clone(p.radices)
	if second {
		slices.Reverse(radices)
	}
	return radices
}

// pitch returns the elements of shared memory that a line has.
func (p *Plan) pitch() int {
	pitch, banks := p.Padded+1, bankBytes/p.Size
	for _, second := range []bool{false, p.Padded > p.Core} {
		done := 1
		for _, r := range p.stages(second)[:len(p.radices)-1] {
			pitch = max(pitch, p.Padded+p.gap(done, r)*p.Padded/(done*r))
			done *= r
		}
	}
	if p.ColumnsOut {
		return pitch
	}
	apart := p.team // from the banks of one line to those of the next
	if p.ColumnsIn {
		apart = max(banks/p.Width, 1)
	}
	return pitch + ((apart-pitch)%banks+banks)%banks
}

// SharedBytes returns the shared memory that a block needs.
func (p *Plan) SharedBytes() int { return p.pitch() * p.Width * p.Size }
