package ptx

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
)

// An assembler writes code without branches, so any register that it has filled stays good.
type assembler struct {
	text      strings.Builder
	float     string // f32 or f64
	registers map[byte]int
	known     map[string]string // the register that holds what an instruction gives
}

// The classes of register.
const (
	word      = 'r'
	long      = 'd'
	floating  = 'f'
	predicate = 'p'
)

var itoa = strconv.Itoa

func (a *assembler) emit(format string, args ...any) { fmt.Fprintf(&a.text, format+";\n", args...) }

func (a *assembler) fresh(class byte) string {
	a.registers[class]++
	return "%" + string(class) + itoa(a.registers[class])
}

// op returns the register with an instruction's result.
func (a *assembler) op(class byte, name string, args ...string) string {
	operands := strings.Join(args, ", ")
	if a.known[name+operands] == "" {
		a.known[name+operands] = a.fresh(class)
		a.emit("%s %s, %s", name, a.known[name+operands], operands)
	}
	return a.known[name+operands]
}

// scaled returns x*factor + y.
func (a *assembler) scaled(x string, factor int, y string) string {
	return a.op(word, "mad.lo.s32", x, itoa(factor), y)
}

// divide is exact for x and the divisor below 2^16.
func (a *assembler) divide(x string, divisor int) (quotient, remainder string) {
	if divisor&(divisor-1) == 0 {
		return a.op(word, "shr.u32", x, itoa(bits.TrailingZeros(uint(divisor)))), a.op(word, "and.b32", x, itoa(divisor-1))
	}
	quotient = a.op(word, "mad.hi.u32", x, itoa(1<<32/divisor+1), "0")
	return quotient, a.scaled(quotient, -divisor, x)
}

// both returns the conjunction of two predicates, of which "" is true.
func (a *assembler) both(p, q string) string {
	if p == "" || q == "" {
		return p + q
	}
	return a.op(predicate, "and.pred", p, q)
}

func guard(p string) string {
	if p == "" {
		return ""
	}
	return "@" + p + " "
}

// A value is a complex number in two registers. A part that is "" is zero, and costs no arithmetic.
type value struct{ re, im string }

func (a *assembler) number(x float64) string {
	if a.float == "f32" {
		return fmt.Sprintf("0f%08X", math.Float32bits(float32(x)))
	}
	return fmt.Sprintf("0d%016X", math.Float64bits(x))
}

func (a *assembler) held(x string) string {
	if x == "" {
		return a.op(floating, "mov."+a.float, a.number(0))
	}
	return x
}

func (a *assembler) neg(x string) string {
	if x == "" {
		return ""
	}
	return a.op(floating, "neg."+a.float, x)
}

func (a *assembler) add(x, y string) string {
	if x == "" || y == "" {
		return x + y
	}
	return a.op(floating, "add.rn."+a.float, x, y)
}

func (a *assembler) sub(x, y string) string {
	if x == "" || y == "" {
		return x + a.neg(y)
	}
	return a.op(floating, "sub.rn."+a.float, x, y)
}

// fma returns x*y + z.
func (a *assembler) fma(x, y, z string) string {
	switch {
	case x == "" || y == "":
		return z
	case z == "":
		return a.op(floating, "mul.rn."+a.float, x, y)
	}
	return a.op(floating, "fma.rn."+a.float, x, y, z)
}

func (a *assembler) plus(x, y value) value     { return value{a.add(x.re, y.re), a.add(x.im, y.im)} }
func (a *assembler) minus(x, y value) value    { return value{a.sub(x.re, y.re), a.sub(x.im, y.im)} }
func (a *assembler) conj(x value) value        { return value{x.re, a.neg(x.im)} }
func (a *assembler) timesMinusI(x value) value { return value{x.im, a.neg(x.re)} }

func (a *assembler) times(x, y value) value {
	return value{a.fma(x.re, y.re, a.fma(a.neg(x.im), y.im, "")), a.fma(x.im, y.re, a.fma(x.re, y.im, ""))}
}

// weigh returns x*weight + y.
func (a *assembler) weigh(x value, weight float64, y value) value {
	return value{a.fma(x.re, a.number(weight), y.re), a.fma(x.im, a.number(weight), y.im)}
}

// turned returns x·exp(-2πi·k/n).
func (a *assembler) turned(x value, k, n int) value {
	if 4*k%n != 0 {
		w := radix.Turn(k, n)
		return a.times(x, value{a.number(real(w)), a.number(imag(w))})
	}
	for range 4 * k / n {
		x = a.timesMinusI(x)
	}
	return x
}

// butterfly returns the forward transform of v.
func (a *assembler) butterfly(v []value) []value {
	r, parts := len(v), 2
	for parts < r && r%parts != 0 {
		parts++
	}
	if r%4 == 0 && r > 4 {
		parts = 4
	}
	switch r {
	case 1:
		return v
	case 2:
		return []value{a.plus(v[0], v[1]), a.minus(v[0], v[1])}
	case parts:
		return a.primeButterfly(v)
	}
	out, partial := make([]value, r), make([][]value, parts)
	for p := range partial {
		for j := p; j < r; j += parts {
			partial[p] = append(partial[p], v[j])
		}
		partial[p] = a.butterfly(partial[p])
	}
	for k := range r / parts {
		across := make([]value, parts)
		for p := range across {
			across[p] = a.turned(partial[p][k], p*k, r)
		}
		for p, z := range a.butterfly(across) {
			out[k+p*r/parts] = z
		}
	}
	return out
}

// primeButterfly pairs elements j and r-j, whose factors are conjugate.
func (a *assembler) primeButterfly(v []value) []value {
	r := len(v)
	out, sums, differences := make([]value, r), make([]value, r), make([]value, r)
	out[0] = v[0]
	for j := 1; j <= r/2; j++ {
		sums[j], differences[j] = a.plus(v[j], v[r-j]), a.minus(v[j], v[r-j])
		out[0] = a.plus(out[0], sums[j])
	}
	for k := 1; k <= r/2; k++ {
		along, across := v[0], value{}
		for j := 1; j <= r/2; j++ {
			w := radix.Turn(j*k, r)
			along, across = a.weigh(sums[j], real(w), along), a.weigh(differences[j], -imag(w), across)
		}
		out[k], out[r-k] = a.plus(along, a.timesMinusI(across)), a.minus(along, a.timesMinusI(across))
	}
	return out
}
