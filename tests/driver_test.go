package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// mockDesk is a desk whose driver is the stand-in, with settings such as "DRIVER=12020". It also returns that library.
func mockDesk(t *testing.T, settings ...string) (*desk, string) {
	environment := devicetest.Environment(t)
	if environment == nil {
		t.Skip("it needs the stand-in")
	}
	d := cudaDesk(t)
	for _, setting := range settings {
		d.env = append(d.env, "GOPHERSCOPE_STANDIN_"+setting)
	}
	_, library, _ := strings.Cut(environment[0], "=")
	return d, library
}

func TestDriversFrom525OnRunEachRoute(t *testing.T) {
	for _, version := range []string{"12000", "12020", "13000"} {
		d, _ := mockDesk(t, "DRIVER="+version)
		contains(t, d.gopherscope("doctor"), "device   cuda, because", "hand-written transform are right", "a test kernel is right")
	}
}

func TestAnUnusedGPUIsExplainedOnce(t *testing.T) {
	for setting, cause := range map[string]string{"DRIVER=11040": "driver 525", "CAPABILITY=61": "capability 6.1", "INIT=803": "reboot", "INIT=100": ""} {
		d, _ := mockDesk(t, setting)
		d.writeNotebook("in.ipynb", parametersMark+"n := 1", "gpu.Zeros(gpu.Float32, n).Sum()", "%device auto")
		d.writeNotebook("plain.ipynb", "1 + 1")
		for _, args := range []string{"run in.ipynb", "run in.ipynb --device auto", "run plain.ipynb", "sweep in.ipynb -g n=1,2", "run plain.ipynb --device cpu"} {
			o, want := d.try(program(t), strings.Fields(args)...), 1
			if cause == "" || strings.HasSuffix(args, "cpu") {
				want = 0
			}
			if o.status != 0 || strings.Count(o.stderr, "GPU is not used") != want || want > 0 && !strings.Contains(o.stderr, cause) {
				t.Errorf("%s, %s: status %d, and want %d warnings with %q in:\n%s", setting, args, o.status, want, cause, o.stderr)
			}
		}
	}
}

func TestTheNVRTCThatSuitsIsChosen(t *testing.T) {
	newer := newDesk(t)
	source := `extern "C" { int nvrtcVersion(int *major, int *minor) { return *major = 13, *minor = 0; }`
	for name := range strings.FieldsSeq("CreateProgram DestroyProgram AddNameExpression CompileProgram GetLoweredName GetProgramLogSize GetProgramLog GetCUBINSize GetCUBIN GetPTXSize GetPTX") {
		source += " int nvrtc" + name + "() { return 1; }"
	}
	newer.write("mock.cc", source+"}")
	newer.ok("c++", "-shared", "-fPIC", "-o", "libnvrtc.so.13", "mock.cc")
	for _, c := range [][4]string{
		{"12020", "90", "needs a driver for CUDA 13", "a test kernel is right"},
		{"13000", "70", "of compute capability 7.0", "a test kernel is right"},
		{"13000", "90", "", "13.0 (libnvrtc.so.13) does not work"}, // the mock compiles nothing, and doctor finds that out
	} {
		d, library := mockDesk(t, "DRIVER="+c[0], "CAPABILITY="+c[1])
		must(t, os.Symlink(library, d.path("libnvrtc.so.12")))
		d.env = append(d.env, "GOPHERSCOPE_NVRTC=", "LD_LIBRARY_PATH="+newer.dir+":"+d.dir)
		if contains(t, d.gopherscope("doctor"), c[3]); c[2] != "" {
			d.env = append(d.env, "GOPHERSCOPE_NVRTC="+newer.path("libnvrtc.so.13"))
			contains(t, d.gopherscope("doctor"), c[2], "cuda-nvrtc=12")
		}
	}
}

func TestAFaultOnTheGPUAsksForARestart(t *testing.T) {
	d, _ := mockDesk(t)
	d.writeNotebook("in.ipynb", "%%cuda\n__global__ void stray(int *a) { a[-1] = 1; }", "stray(gpu.Threads(1), gpu.Zeros(gpu.Int32, 4)).Sum().Item()")
	contains(t, d.try(program(t), "run", "in.ipynb").stderr, "ILLEGAL_ADDRESS", "restart the kernel")
}

// Of five GPUs the third is of another model, and the fourth is busy.
func TestACellsStreamUsesTheGPUsOfOneModel(t *testing.T) {
	d, _ := mockDesk(t, "DEVICES=aabxa")
	d.writeNotebook("in.ipynb", `s := volume.NewStream(volume.New(gpu.Arange(gpu.Float32, 8000).Reshape(20, 20, 20)), volume.StreamOptions{Budget: 64 << 10})
two := gpu.Full(gpu.Float32, 2)
fmt.Println(s.Devices(), len(gpu.GPUs()))
fmt.Println("moved", s.Map(ctx, 0, func(a *gpu.Array) *gpu.Array { return a * two.To(a.Device()) }).Statistics(ctx).Mean)`,
		`fmt.Println("captured", s.Map(ctx, 0, func(a *gpu.Array) *gpu.Array { return a * two }).Statistics(ctx).Mean)`)
	o := d.try(program(t), "run", "in.ipynb")
	contains(t, o.stdout, "[cuda (host stand-in) cuda (host stand-in, GPU 1) cuda (host stand-in, GPU 4)] 4", "moved 7999", "captured 7999")
	contains(t, o.stderr, "GPU 3 (host stand-in) is not used", "UNAVAILABLE", "one GPU of 3 finished the stream")
}
