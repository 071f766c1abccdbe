package cpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// The program has more values alive than there are registers, and a loop of Go between two runs of machine code.
func TestMachineCodeAgreesWithPlainGo(t *testing.T) {
	if !native() {
		t.Skip("this processor runs only plain Go")
	}
	const rows, columns = 37, 301
	in := make([]float32, rows*columns)
	for i := range in {
		in[i] = float32(math.Sin(float64(i)))
	}
	run := func(lines ir.Lines) []float64 {
		shape := []int{rows, columns}
		b := ir.NewKernel(shape, lines, nil)
		x := b.Read(ir.Float32, 1, 0, ir.Flat(shape))[0]
		var terms []*ir.Value
		for k := range 40 {
			terms = append(terms, b.Convert(ir.Float64, b.Apply(ir.Mul, x, b.Float(ir.Float32, float64(k)))))
		}
		sum := b.Math("Cbrt", terms[1])
		for k := range terms {
			sum = b.Apply(ir.FMA, b.Apply(ir.Floor, b.Apply(ir.Add, terms[k], sum)), b.Float(ir.Float64, 0.25), terms[len(terms)-1-k])
			terms[k] = b.Apply(ir.Max, terms[k], sum)
		}
		for _, term := range terms {
			sum = b.Apply(ir.Sub, term, sum)
		}
		if lines.Order == ir.Each {
			b.Write(1, ir.Flat(shape), []*ir.Value{sum})
		} else {
			b.Fold(1, ir.Float64, ir.FirstMost, sum, 0)
		}
		out := make([]float64, len(in))
		Prepare(b.Kernel(2)).Run([]unsafe.Pointer{unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0])}, nil)
		return out
	}
	defer func(usable func() bool) { native = usable }(native)
	for _, lines := range []ir.Lines{{}, Split(rows, columns, 1, false), Split(1, rows, columns, false)} {
		native = func() bool { return true }
		fast := run(lines)
		native = func() bool { return false }
		if plain := run(lines); !slices.Equal(fast, plain) || slices.Max(plain) == 0 {
			t.Errorf("%+v: the results start %v and %v", lines, fast[:5], plain[:5])
		}
	}
}

func TestBlendCopiesJustTheActiveLanes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 2, 4, 8} {
		for n := range 40 {
			to, from, active := view[byte](allocate(512), 512), view[byte](allocate(512), 512), make([]uint8, n)
			for i := range to {
				to[i], from[i] = byte(random.Int()), byte(random.Int())
			}
			want := slices.Clone(to)
			for i := range active {
				if active[i] = uint8(random.IntN(2)); active[i] == 1 {
					copy(want[i*size:][:size], from[i*size:])
				}
			}
			if bySize[size].blend(unsafe.Pointer(&to[0]), unsafe.Pointer(&from[0]), active); !slices.Equal(to, want) {
				t.Errorf("%d values of %d bytes are blended wrongly by %v", n, size, active)
			}
		}
	}
}
