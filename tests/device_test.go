package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestDoctorSaysWhichDeviceAndWhy(t *testing.T) {
	t.Setenv("GOPHERSCOPE_CUDA_DRIVER", "no-such-driver.so")
	d := newDesk(t)
	contains(t, d.gopherscope("doctor"), "no NVIDIA driver", "device   cpu, because")
	d.fails(2, "no NVIDIA driver", "bench", "--device", "cuda")
}

func TestBenchPrintsCheckedTimes(t *testing.T) {
	d := newDesk(t)
	var results struct {
		Device string
		MS     map[string]float64
	}
	must(t, json.Unmarshal([]byte(d.gopherscope("bench", "gaussian", "--json", "--device", "cpu")), &results))
	if contains(t, results.Device, "cpu"); len(results.MS) != 1 || !(results.MS["gaussian"] > 0) {
		t.Errorf("times %v", results.MS)
	}
	d.fails(2, "levelset", "bench", "levelsets")
}

// cudaDesk is a desk whose programs find the tests' CUDA device, and use it as they would for a user.
func cudaDesk(t *testing.T) *desk {
	environment := devicetest.Environment(t)
	d := newDesk(t)
	d.env = slices.Concat(d.env, environment, []string{"GOPHERSCOPE_CUDA_STRICT="})
	return d
}

func TestMistakesOnCUDALeaveTheKernelUsable(t *testing.T) {
	d := cudaDesk(t)
	d.writeNotebook("in.ipynb", `a := gpu.Arange(gpu.Float32, 4)`,
		`a.Add(gpu.Zeros(gpu.Uint8, 3))`, `a.As(gpu.Complex64).Max()`, `a.Add(a.To(gpu.CPU()))`,
		`b := a.Add(1); b.Free(); b.Sum()`, `gpu.Zeros(gpu.Float32, 1<<40)`, `fmt.Println(a.Device().Kind(), a.Sum())`)
	o := d.try(program(t), "run", "in.ipynb", "--device", "cuda", "--allow-errors")
	contains(t, o.stderr, "[4] and [3]", "have complex64", "another on cpu", "used after Free", "out of device memory: 4.0 TiB wanted")
	contains(t, o.stdout, "cuda 6")
}

func TestRerunningACellOnCUDALeavesMemoryFlat(t *testing.T) {
	const size = 64 << 20
	d := cudaDesk(t)
	d.writeNotebook("in.ipynb", append(slices.Repeat([]string{`a := gpu.Zeros(gpu.Float64, 8<<20)`}, 16),
		`report.Value("reserved", gpu.Default().Memory().Reserved)`)...)
	d.gopherscope("run", "in.ipynb", "--device", "cuda", "--results", "out.json")
	reserved := d.results().Values["reserved"].(float64)
	if t.Logf("%.0f MiB reserved", reserved/(1<<20)); reserved < size || reserved > 3*size {
		t.Error("want room for the array, the one that it replaces, and at most one more")
	}
}

func TestAnInterruptStopsAnAlgorithmOnCUDA(t *testing.T) {
	size := "256"
	if devicetest.Slow(devicetest.CUDA(t)) {
		size = "16"
	}
	d := cudaDesk(t)
	d.writeNotebook("in.ipynb", `scan, _ := phantom.Chest(phantom.ChestOptions{Size: `+size+`, Noise: 20})
levelset.Segment(ctx, scan, levelset.Options{Iterations: 1})
began := time.Now()`, `levelset.Segment(ctx, scan, levelset.Options{Iterations: 1e9})`,
		`gpu.Default().Wait(); fmt.Println("idle after", time.Since(began))`)
	o := d.try(program(t), "run", "in.ipynb", "--device", "cuda", "--allow-errors", "--timeout", "5")
	t.Log(o.stdout)
	contains(t, o.stderr, "cell 2: timed out")
	contains(t, o.stdout, "idle after")
}

func TestTheTourGivesTheSameValuesOnCUDA(t *testing.T) {
	d := cudaDesk(t)
	t.Parallel()
	values := map[string]string{}
	for _, device := range []string{"cpu", "cuda"} {
		d.gopherscope("run", "tour", "-p", "quick=true", "--device", device, "--results", "out.json")
		r := d.results()
		contains(t, r.Provenance.Device, device)
		values[device] = fmt.Sprint(r.Values)
	}
	if values["cpu"] != values["cuda"] {
		t.Errorf("values differ:\n%s\n%s", values["cpu"], values["cuda"])
	}
}

func TestCUDACellsOnCUDA(t *testing.T) {
	d := cudaDesk(t)
	d.writeNotebook("in.ipynb", `%%cuda
// __global__ void unused(int n) {}
typedef float real;
__device__ real square(real x) { return x * x; }
extern "C" __global__ void grow(real *y, const real *__restrict__ x, int *count, real gain, int len) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < len) y[i] += gain * square(x[i]), atomicAdd(count, 1);
}`, `x := gpu.Arange(gpu.Float32, 300)
y, count := grow(gpu.Threads(300), x, x, gpu.Zeros(gpu.Int32), 0.5, 300)
fmt.Println("gave", y.At(299), count, x.At(299))`,
		`grow(gpu.Threads(3), x, x.As(gpu.Float64), count, 1, 3)`, `grow(gpu.Threads(3), x, x, count, 1, 1<<40)`, `grow(gpu.Threads(3), x)`,
		`grow(gpu.Launch{Threads: [3]int{64, 64}}, x, x, count, 1, 3)`,
		"%%cuda\n__global__ void broken(float *a) {\n  a[0] = missing;\n}", "%%cuda\nstruct S {};\n__global__ void odd(S s) {}", `fmt.Println("still", x.Sum())`)
	o := d.try(program(t), "run", "in.ipynb", "--device", "cuda", "--allow-errors")
	contains(t, o.stdout, "func grow(launch gpu.Launch, y *gpu.Array, x *gpu.Array, count *gpu.Array, gain float64, len_ int) (*gpu.Array, *gpu.Array)",
		"gave 44999.5 300 299", "still 44850")
	contains(t, o.stderr, "wants a float32 array on cuda for x, have float64", "fits int32 for len", "not enough arguments", "1024 threads in a block",
		"missing", "cell 7, line 3", "the parameter s of odd")

	if !devicetest.Slow(devicetest.CUDA(t)) { // the stand-in's blocks have one axis
		d.writeNotebook("in.ipynb", `%%cuda
__global__ void number(int *out, int ny, int nx, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < nx && y < ny && z < nz) out[(z * ny + y) * nx + x] = 1;
}`, `fmt.Println("covered", number(gpu.Threads(5, 9, 70), gpu.Zeros(gpu.Int32, 5, 9, 70), 9, 70, 5).Sum())`)
		contains(t, d.gopherscope("run", "in.ipynb", "--device", "cuda"), "covered 3150")
	}
}

func TestTheKernelsNotebookAgreesOnCUDA(t *testing.T) {
	d, dice := cudaDesk(t), map[string][]any{}
	t.Parallel()
	for _, device := range []string{"cpu", "cuda"} {
		d.gopherscope("run", "kernels", "-p", "quick=true", "--device", device, "--results", "out.json")
		dice[device] = d.results().Values["dice"].([]any)
	}
	if near(t, "Dice on CUDA", dice["cuda"], 1e-3, dice["cpu"][0].(float64), dice["cpu"][1].(float64)); dice["cpu"][1].(float64) <= dice["cpu"][0].(float64) {
		t.Errorf("Dice without and with denoising: %v", dice["cpu"])
	}
}
