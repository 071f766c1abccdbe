package setup

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gopherscope/gopherscope/compiler/cpu"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/jupyter"
	"github.com/gopherscope/gopherscope/stdlib/fft"
)

// Examine says what the program finds on this machine, topic by topic. It fails only if the device that would be used does not work.
func Examine(say func(topic, format string, args ...any)) error {
	say("version", "%s (%s, %s/%s)", kernel.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	say("cpu", "%v, %s, %s", gpu.CPU(), cpu.Form(), numeric.ByteSize(gpu.CPU().Memory().Total))
	why := "CUDA is available"
	if d, err := gpu.Open("cuda"); err != nil {
		say("cuda", "%v", err)
		why = "CUDA is not available"
	} else {
		info := (*core.Device)(d).Stream().Info()
		say("cuda", "%s, compute capability %d.%d, %s, driver for CUDA %d.%d, through %s", info.Name, info.Major, info.Minor,
			numeric.ByteSize(d.Memory().Total), info.Driver/1000, info.Driver%1000/10, info.Binding)
		if models, err := (*core.Device)(d).Stream().Models(); err == nil && len(models) > 1 {
			say("gpus", "%s; streams use those of the first model", strings.Join(models, ", "))
		}
		say("nvrtc", "%s", tryCompiler(d))
	}
	name := cmp.Or(os.Getenv("GOPHERSCOPE_DEVICE"), "auto")
	if name != "auto" {
		why = "GOPHERSCOPE_DEVICE says so"
	}
	d, err := gpu.Open(name)
	if err != nil {
		return fmt.Errorf("%w, which GOPHERSCOPE_DEVICE asks for", err)
	}
	if err := exercise(d); err != nil {
		return fmt.Errorf("%v does not work: %w", d, err)
	}
	say("device", "%s, because %s; a fused sum and a hand-written transform are right", d.Kind(), why)

	if lab, err := FindLab(); err != nil {
		say("jupyter", "%v", err)
	} else {
		say("jupyter", "%s", lab[0])
	}
	dir, _ := jupyter.Spec{Name: jupyter.Name}.Dir()
	if _, err := os.Stat(filepath.Join(dir, "kernel.json")); err != nil {
		dir = "not registered for this user; run gopherscope install"
	}
	say("kernel", "%s", dir)
	ffmpeg, _ := exec.LookPath("ffmpeg")
	say("ffmpeg", "%s", cmp.Or(ffmpeg, "not found; only video files other than Y4M, and DICOM in JPEG 2000, need it"))
	return nil
}

// exercise runs a loop that our compiler writes, and a kernel that was written by hand.
func exercise(d *gpu.Device) error {
	const n, length = 100_000, 64
	var sum, constant float64
	err := gpu.Try(func() {
		sum = d.Arange(gpu.Int64, n).Sum().Item()
		constant = real(fft.Forward(d.Arange(gpu.Float32, length)).Complex128s()[0])
	})
	switch {
	case err != nil:
		return err
	case sum != n*(n-1)/2:
		return fmt.Errorf("the numbers below %d add up to %v", n, sum)
	case !(math.Abs(constant-length*(length-1)/2) < 0.01):
		return fmt.Errorf("the transform of the numbers below %d begins with %v", length, constant)
	}
	return nil
}

// tryCompiler runs a kernel as a %%cuda cell would, and says how that went.
func tryCompiler(d *gpu.Device) string {
	compiler, err := (*core.Device)(d).Stream().Compiler()
	if err != nil {
		return fmt.Sprintf("%v; only %%%%cuda cells need it", err)
	}
	k, err := gpu.Compile("__global__ void square(int *a) { if (threadIdx.x < 4) a[threadIdx.x] *= a[threadIdx.x]; }", "square")
	var sum float64
	if err == nil {
		err = gpu.Try(func() { sum = k.Run(gpu.Threads(4), d.Arange(gpu.Int32, 4))[0].Sum().Item() })
	}
	switch {
	case err != nil:
		return fmt.Sprintf("%s does not work: %v", compiler, err)
	case sum != 0+1+4+9:
		return fmt.Sprintf("%s does not work: the squares of 0 to 3 add up to %v", compiler, sum)
	}
	return compiler + "; a test kernel is right"
}
