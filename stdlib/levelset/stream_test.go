package levelset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fieldsAfter returns the fields themselves, the voxels that changed class, and the number of bricks.
func fieldsAfter(t *testing.T, v *volume.Volume, o Options) (phi []float32, changed []int, bricks int) {
	j := &job{ctx: t.Context(), o: &o}
	defer j.close()
	j.open(v)
	image := j.quantise()
	c, bricks, _ := j.begin(image, j.firstCodes(image))
	for range o.Iterations {
		c.iterate()
		changed = append(changed, c.changed()[0])
	}
	phi = make([]float32, j.fieldCount*j.voxels())
	must(j.place.Run(t.Context(), brick.Pass{In: []*brick.Store{image, c.finish()}, Work: func(b brick.Brick, in []*gpu.Array) *gpu.Array {
		n := b.Outer.Size()
		for i, value := range in[1].Float32s() {
			f, z, y, x := i/n[2]/n[1]/n[0], b.Outer.Lo[0]+i/n[2]/n[1]%n[0], b.Outer.Lo[1]+i/n[2]%n[1], b.Outer.Lo[2]+i%n[2]
			phi[((f*j.n[0]+z)*j.n[1]+y)*j.n[2]+x] = value
		}
		return nil
	}}))
	return phi, changed, bricks
}

func TestStreamingChangesNoBit(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, c := range []struct {
			n      [3]int
			o      Options
			voxels int // in a brick, roughly
			masked bool
		}{
			{[3]int{29, 27, 31}, Options{Classes: 4}, 7000, false},
			{[3]int{23, 37, 19}, Options{Classes: 5, Scheme: Smooth}, 7000, true},
			{[3]int{3, 71, 67}, Options{Classes: 3, Scheme: Cubic}, 7000, false},
			{[3]int{173, 5, 11}, Options{Preset: Paper, Scheme: Cubic, Seed: 2}, 3000, false},
			{[3]int{19, 23, 41}, Options{Preset: Paper, Classes: 2, Exponent: 3}, 6000, false},
			{[3]int{1, 83, 59}, Options{Classes: 16, Start: Box}, 1500, true},
			{[3]int{61, 67, 59}, Options{Classes: 4, Scheme: Cubic}, 100000, true},
		} {
			if c.voxels > 10000 && devicetest.Slow(d) {
				continue
			}
			v := volume.New(blobs(d, c.n, 30).Reshape(c.n[:]...).As(gpu.Float32).Mul(0.37))
			if c.o.Iterations = worthPinning - i%2; c.masked {
				c.o.Mask, v.Spacing = volume.New(d.Uniform(gpu.Float32, 5, c.n[:]...).Less(0.9)), uneven[:]
			}
			want, wantChanged, _ := fieldsAfter(t, v, c.o)
			whole, err := Segment(t.Context(), v, c.o)
			check(t, err)

			fields, more := newModel(c.n, cubes, &c.o).fieldBytes()
			if c.o.Budget = c.voxels * max((more+3)*fields+5, 34); d == gpu.CPU() {
				c.o.Budget *= 2
			}
			// Too small a volume would be held whole.
			c.o.Budget = min(c.o.Budget, v.Data.Len()*(max(fields*(1+more), startBytes)+4)-1)
			got, changed, bricks := fieldsAfter(t, v, c.o)
			if !slices.Equal(got, want) || !slices.Equal(changed, wantChanged) || slices.Max(changed) == 0 || bricks < 2 {
				t.Errorf("%v: the fields differ in %d bricks, or %v voxels changed class and not %v", c.n, bricks, changed, wantChanged)
			}
			streamed, err := Segment(t.Context(), v, c.o)
			check(t, err)
			labels, err := streamed.LabelStream.Load(t.Context())
			check(t, err)
			if !slices.Equal(labels.Data.Ints(), whole.Labels.Data.Ints()) || !slices.Equal(streamed.Labels.Data.Ints(), labels.Data.Ints()) ||
				fmt.Sprint(streamed.Means, streamed.Counts, labels.Spacing) != fmt.Sprint(whole.Means, whole.Counts, v.Spacing) {
				t.Errorf("%v: streamed %v, whole %v", c.n, streamed.Means, whole.Means)
			}
		}
	})
}

func TestTheDeviceKeepsWithinItsBudget(t *testing.T) {
	const budget = 1 << 20
	d, n := devicetest.CUDA(t), [3]int{40, 50, 60}
	v := volume.New(blobs(gpu.CPU(), n, 8).Reshape(n[:]...))
	before, most := d.Memory().InUse, 0
	ctx := progress.With(t.Context(), func(u progress.Update) {
		if u.Done > 0 {
			most = max(most, d.Memory().Reserved)
		}
	})
	r, err := Segment(ctx, v, Options{Classes: 8, Iterations: 1, Budget: budget, Device: d})
	check(t, err)
	if r.Bricks < 2 || most-before > budget || most-before < budget/4 || d.Memory().InUse > before {
		t.Errorf("%v took %d bytes of the device", r, most-before)
	}
}

func TestSeveralGPUsChangeNoBit(t *testing.T) {
	const budget = 60 << 10
	devices, n := devicetest.Several(t), [3]int{1, 83, 59}
	v := volume.New(blobs(devices[0], n, 30).Reshape(n[:]...).As(gpu.Float32).Mul(0.37))
	o := Options{Classes: 3, Iterations: worthPinning, Mask: volume.New(devices[0].Uniform(gpu.Float32, 5, n[:]...).Less(0.9))}
	want, wantChanged, _ := fieldsAfter(t, v, o)
	o.Budget, o.Devices = budget, devices[:2]
	if got, changed, _ := fieldsAfter(t, v, o); !slices.Equal(got, want) || !slices.Equal(changed, wantChanged) || slices.Max(changed) == 0 {
		t.Errorf("the fields differ, or %v voxels changed class and not %v", changed, wantChanged)
	}

	o.Budget, o.Devices, o.Iterations = 0, nil, 1
	whole, err := Segment(t.Context(), v, o)
	check(t, err)
	before, most := make([]gpu.Memory, len(devices)), make([]int, len(devices))
	for i, d := range devices {
		before[i] = d.Memory()
	}
	o.Budget = budget // and by default all take part
	streamed, err := Segment(progress.With(t.Context(), func(u progress.Update) {
		for i, d := range devices[1:] {
			if u.Done > 0 {
				most[i+1] = max(most[i+1], d.Memory().Reserved-before[i+1].InUse)
			}
		}
	}), v, o)
	check(t, err)
	if !slices.Equal(streamed.Labels.Data.Ints(), whole.Labels.Data.Ints()) || whole.Devices != 1 || streamed.Devices != min(len(devices), streamed.Bricks) ||
		fmt.Sprint(streamed.Means, streamed.Counts) != fmt.Sprint(whole.Means, whole.Counts) {
		t.Errorf("streamed: %v; whole: %v", streamed, whole)
	}
	for i := 1; i < streamed.Devices; i++ {
		if left := devices[i].Memory().InUse - before[i].InUse; most[i] > budget || most[i] < budget/4 || left > 0 {
			t.Errorf("%v took %d bytes, and kept %d", devices[i], most[i], left)
		}
	}
}

const (
	childVariable = "LEVELSET_TEST_CHILD"
	fileBudget    = 16 << 20
)

// TestChild is the other process of the tests below. It prints its error.
func TestChild(t *testing.T) {
	task, path, _ := strings.Cut(os.Getenv(childVariable), " ")
	if task == "" {
		t.Skip("it runs only as a child")
	}
	if task == "full" {
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 18, Max: 1 << 18}))
	}
	ctx := progress.With(t.Context(), func(u progress.Update) {
		if task == "kill" && u.Unit == "iterations" && u.Done == 1 {
			check(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}
	})
	peak := func() (kib int) {
		status, _ := os.ReadFile("/proc/self/status")
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(rest, &kib)
		return kib << 10
	}
	// A first, tiny run brings in the program's own pages.
	_, err := Segment(t.Context(), volume.New(gpu.CPU().Uniform(gpu.Float32, 1, 9, 9, 9)), Options{})
	check(t, err)
	before := peak()
	s, err := volume.OpenStream(path, volume.StreamOptions{Budget: fileBudget, Device: gpu.CPU(), Scratch: filepath.Dir(path)})
	check(t, err)
	r, err := Segment(ctx, s, Options{Classes: 3, Iterations: 2})
	if err == nil {
		err = r.LabelStream.Write(ctx, path+".labels"+filepath.Ext(path))
	}
	fmt.Println("grew", peak()-before, "bytes;", r, err)
}

func child(task, path string) string {
	cmd := exec.Command(os.Args[0], "-test.run=^TestChild$")
	cmd.Env = append(os.Environ(), childVariable+"="+task+" "+path)
	out, err := cmd.CombinedOutput()
	return fmt.Sprint(string(out), err)
}

// scan writes a file of float32, and returns it.
func scan(t *testing.T, n [3]int) (string, *volume.Volume) {
	path := filepath.Join(t.TempDir(), "scan.nii")
	wave := func(length int, shape ...int) *gpu.Array {
		return gpu.CPU().Arange(gpu.Float32, length).Div(17).Sin().Reshape(shape...)
	}
	v := volume.New(wave(n[0], n[0], 1, 1).Add(wave(n[1], n[1], 1)).Add(wave(n[2], n[2])).Add(gpu.CPU().Uniform(gpu.Float32, 1, n[:]...)))
	check(t, volume.Write(path, v))
	return path, v
}

func TestAFileFourTimesTheBudget(t *testing.T) {
	path, v := scan(t, [3]int{257, 255, 257})
	checkBudget(t, path, v, 4)
}

// The store is a microscope's: it has five axes, and a layer of its chunks is more than the whole budget.
func TestOMEZarrTenTimesTheBudget(t *testing.T) {
	testenv.Long(t)
	wave := func(length int, shape ...int) *gpu.Array {
		return gpu.CPU().Arange(gpu.Float64, length).Div(17).Sin().Reshape(shape...)
	}
	v := volume.New(wave(321, 1, 1, 321, 1, 1).Add(wave(255, 255, 1)).Add(wave(257, 257)).Mul(100).Round().Compute())
	path := filepath.Join(t.TempDir(), "scan.ome.zarr")
	check(t, volume.WriteZarr(t.Context(), path, v, volume.ZarrOptions{Chunks: []int{1, 1, 48, 32, 32}}))
	checkBudget(t, path, v, 10)
}

// checkBudget segments a file of a volume that is so many times the budget, in a process of its own.
func checkBudget(t *testing.T, path string, v *volume.Volume, times int) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	out, grew := child("budget", path), 0
	if _, err := fmt.Sscanf(out, "grew %d", &grew); err != nil || grew > fileBudget || v.Data.Bytes() < times*fileBudget {
		t.Fatalf("want at most %d bytes; %s", fileBudget, out)
	}
	t.Log(out)
	got, err := volume.ReadWith(path+".labels"+filepath.Ext(path), volume.Options{Device: gpu.CPU()})
	check(t, err)
	want, err := Segment(t.Context(), v, Options{Classes: 3, Iterations: 2})
	check(t, err)
	if differ := got.Data.NotEqual(want.Labels.Data).Sum().Item(); differ != 0 {
		t.Errorf("%v labels differ from those of the whole volume", differ)
	}
}

func TestFailuresLeaveOnlyTheInput(t *testing.T) {
	path, _ := scan(t, [3]int{90, 100, 110})
	before, err := os.ReadFile(path)
	check(t, err)
	interrupt := func() string {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		s, err := volume.OpenStream(path, volume.StreamOptions{Budget: fileBudget, Device: gpu.CPU(), Scratch: filepath.Dir(path)})
		check(t, err)
		_, err = Segment(progress.With(ctx, func(u progress.Update) {
			if u.Done == 1 {
				cancel()
			}
		}), s, Options{})
		check(t, s.Close())
		open, _ := filepath.Glob("/proc/self/fd/*")
		for _, file := range open {
			if name, _ := os.Readlink(file); strings.HasPrefix(name, filepath.Dir(path)) {
				t.Errorf("%s is still open", name)
			}
		}
		return fmt.Sprint("cancelled: ", errors.Is(err, context.Canceled))
	}
	for want, got := range map[string]string{
		"set Scratch or TMPDIR to a folder with room": child("full", path), "killed": child("kill", path), "cancelled: true": interrupt(),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q, have %s", want, got)
		}
	}
	after, err := os.ReadFile(path)
	check(t, err)
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || !bytes.Equal(before, after) {
		t.Errorf("the folder holds %v, or the input changed", files)
	}
}

func TestWhatTheDeviceCannotHoldIsStreamedUnasked(t *testing.T) {
	d := devicetest.CUDA(t)
	for bytesEach, whole := range map[int]bool{20: false, 20000: true} {
		side := int(math.Cbrt(float64(d.Memory().Total / bytesEach)))
		j := &job{ctx: t.Context(), o: &Options{Device: d}}
		if j.open(volume.New(raw.Empty(gpu.CPU(), gpu.Uint8, side, side, side))); j.place.Whole != whole {
			t.Errorf("with %d bytes of the device for each voxel, held whole is %v", bytesEach, j.place.Whole)
		}
		j.close()
	}
}
