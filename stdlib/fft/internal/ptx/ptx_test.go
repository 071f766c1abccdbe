package ptx

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// Without a GPU, NVIDIA's assembler still reads each kind of kernel.
func TestTheAssemblerTakesThePTX(t *testing.T) {
	const room = 227 << 10 // an H100's
	ptxas, file := testenv.Tool(t, "ptxas"), filepath.Join(t.TempDir(), "fft.ptx")
	for _, transform := range []Transform{
		{N: 16384, Length: 16384, Keep: 16384, Core: 16384, Padded: 16384, Size: 8},
		{N: 540, Length: 511, Keep: 271, Core: 270, Padded: 270, Size: 8, RealIn: true},
		{N: 74, Length: 38, Keep: 74, Core: 37, Padded: 80, Size: 16, RealOut: true, Inverse: true, ColumnsIn: true, ColumnsOut: true},
		{N: 45, Length: 23, Keep: 45, Core: 45, Padded: 45, Size: 8, RealOut: true, Inverse: true},
		{N: 62, Length: 62, Keep: 62, Core: 62, Padded: 62, Size: 16, ColumnsIn: true, Rest: 100},
	} {
		text, _ := NewPlan(transform, room).Write()
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(ptxas, "-arch=sm_70", "--warning-as-error", "-o", os.DevNull, file).CombinedOutput(); err != nil {
			t.Errorf("%+v: %v\n%s", transform, err, out)
		}
	}
}

// Longer transforms are made of such steps, and have no other way.
func TestEveryFirstStepFitsTheSmallestGPU(t *testing.T) {
	const room = 64 << 10
	for n := 2; n <= 1024; n++ {
		for kind := 0; kind < 4 && radix.Rough(n, LargestPrime) == 1; kind++ {
			step := Transform{N: n, Length: n, Keep: n, Core: n, Padded: n, Size: 8 << (kind % 2), ColumnsIn: true, ColumnsOut: kind > 1, Rest: n}
			if NewPlan(step, room) == nil {
				t.Errorf("%+v does not fit", step)
			}
		}
	}
}
