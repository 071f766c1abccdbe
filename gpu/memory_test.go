package gpu_test

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestMistakesSayWhatWasGiven(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a, z, freed := d.Zeros(gpu.Float32, 2, 3), d.Zeros(gpu.Complex64, 2), d.Zeros(gpu.Uint8, 5)
		freed.Free()
		freed.Free()
		for _, c := range []struct {
			call func()
			want string
		}{
			{func() { a.Add(d.Zeros(gpu.Float32, 4)) }, "shapes [2 3] and [4] do not broadcast"},
			{func() { a.Add("1") }, "have string"},
			{func() { a.Reshape(4, -1) }, "cannot reshape [2 3] to [4 -1]"},
			{func() { a.Sum(2) }, "shape [2 3] has no axis 2"},
			{func() { a.Sum(0, -2) }, "named twice"},
			{func() { a.Slice(1, 2, 5) }, "2:5 is out of range for axis 1"},
			{func() { a.Take(0, d.FromSlice([]int{2})) }, "index 2 is out of range"},
			{func() { a.Transpose(0, 0) }, "each axis of shape [2 3] once"},
			{func() { a.Item() }, "have shape [2 3]"},
			{func() { gpu.Concat(0, a, z) }, "[2 3] and [2]"},
			{func() { z.As(gpu.Float32) }, "cannot convert complex64 to float32"},
			{func() { z.Max() }, "Max wants real numbers, have complex64"},
			{func() { freed.Sum() }, "uint8 array of shape [5] was used after Free"},
			{func() { (*gpu.Array)(nil).Sum() }, "nil"},
			{func() { d.FromSlice([][]int{{1}, {2, 3}}) }, "have 1 and 2"},
			{func() { d.FromSlice([]string{"a"}) }, "have []string"},
			{func() { d.FromSlice([]int{1}, 2, 2) }, "1 elements do not fill shape [2 2]"},
			{func() { d.Zeros(gpu.Uint8, -1) }, "negative"},
			{func() { d.Zeros(gpu.Uint8, 1<<40, 1<<40) }, "too many elements"},
			{func() { d.Zeros(gpu.Float32, 1<<40) }, "memory: 4.0 TiB wanted"},
		} {
			devicetest.Panics(t, c.call, c.want)
		}
		if got := a.Add(1).Sum().Item(); got != 6 {
			t.Errorf("after the mistakes a sum is %v, want 6", got)
		}
	})
	onCUDA := devicetest.CUDA(t).Zeros(gpu.Float32, 1)
	devicetest.Panics(t, func() { onCUDA.Add(gpu.CPU().Zeros(gpu.Float32, 1)) }, "cuda", "cpu", "To")
}

func TestFreeLeavesOtherArraysAlone(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		const n = 1 << 20 // large enough for both pools
		a := d.Full(gpu.Uint8, 1, n)
		shared := a.Reshape(2, -1)
		a.As(gpu.Uint8).Free()
		a.To(d).Free()
		a.Free()
		d.Zeros(gpu.Uint8, n)
		if got := shared.Sum().Item(); got != n {
			t.Errorf("sum %v, want %d", got, n)
		}
	})
}

func TestTransfersOfEverySize(t *testing.T) {
	d := devicetest.CUDA(t)
	data := make([]byte, 70<<20) // more than the pinned slots hold
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, n := range []int{0, 1, 64 << 10, 64<<10 + 1, 16 << 20, 16<<20 + 1, len(data)} {
		if got := d.FromSlice(data[len(data)-n:]).To(gpu.CPU()).ToSlice().([]byte); !bytes.Equal(got, data[len(data)-n:]) {
			t.Errorf("%d bytes changed on the way", n)
		}
	}
}

func TestUnreachableArraysAreReused(t *testing.T) {
	const size = 64 << 20
	d := devicetest.CUDA(t)
	before := d.Memory()
	for range 100 {
		unwritten(d, size)
		core.Tidy()
	}
	if after := d.Memory(); after.InUse > before.InUse || after.Reserved > before.Reserved+2*size {
		t.Errorf("memory went from %v to %v", before, after)
	}
}

func TestThePoolCollectsBeforeItFails(t *testing.T) {
	d := devicetest.CUDA(t)
	if d.Memory().Total > 4<<30 && devicetest.Slow(d) {
		t.Skip("too much memory for a sanitizer to track")
	}
	// No two of these fit together, and none fits in another's memory.
	for _, percent := range []int{52, 60, 56} {
		unwritten(d, d.Memory().Total/100*percent)
	}
	kept := unwritten(d, d.Memory().Total/100*52)
	devicetest.Panics(t, func() { unwritten(d, kept.Len()) }, "out of device memory", "GiB wanted", "held by arrays")
	kept.Free()
}

func TestGoroutinesShareADevice(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		var group sync.WaitGroup
		for g := range 8 {
			group.Go(func() {
				for range 10 {
					if got := d.FromSlice(make([]int32, 20_000)).Add(g).Sum().Item(); got != float64(20_000*g) {
						t.Errorf("goroutine %d got %v", g, got)
					}
				}
			})
		}
		group.Wait()
	})
}

func TestMoreThanTwoBillionElements(t *testing.T) {
	d := devicetest.CUDA(t)
	if devicetest.Slow(d) || d.Memory().Total < 60<<30 {
		t.Skip("needs a GPU with 60 GiB")
	}
	const rows, columns = 4099, 1 << 20 // more than 2^32
	ramp := d.Arange(gpu.Int32, rows).Reshape(rows, 1).Add(d.Zeros(gpu.Uint8, columns))
	last := ramp.Equal(rows - 1)
	got := gpu.Stack(0, ramp.Sum(), ramp.ArgMax(), last.Sum(), last.Flip(0).Transpose().Index(1, 0).Sum(), last.Histogram(2, 0, 1).Index(0, 0))
	want := []float64{rows * (rows - 1) / 2 * columns, (rows - 1) * columns, columns, columns, (rows - 1) * columns}
	devicetest.Close(t, "sums and positions", got, nil, want, 0)
}

func TestOpenNamesTheCause(t *testing.T) {
	t.Setenv("GOPHERSCOPE_CUDA_DRIVER", "no-such-driver.so")
	if _, err := gpu.Open("cuda"); err == nil || !bytes.Contains([]byte(err.Error()), []byte("no NVIDIA driver")) {
		t.Errorf("cuda without a driver: %v", err)
	}
	if d, err := gpu.Open("auto"); d != gpu.CPU() || err != nil {
		t.Errorf("auto without a driver: %v, %v", d, err)
	}
	if _, err := gpu.Open("gpu"); err == nil {
		t.Error("an unknown name opened")
	}
}

// unwritten returns an array of so many bytes, which it does not touch.
func unwritten(d *gpu.Device, bytes int) *gpu.Array {
	return (*gpu.Array)((*core.Device)(d).Empty(core.Type(gpu.Uint8), []int{bytes}))
}
