package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/internal/devicetest"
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
	d.writeNotebook("in.ipynb", append(slices.Repeat([]string{`a := gpu.Zeros(gpu.Uint8, 64<<20)`}, 100),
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
