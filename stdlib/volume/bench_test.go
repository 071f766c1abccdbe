package volume_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// BenchmarkReadBesideNibabel reads the thorax, and ten of it stacked, into host memory, by turns with nibabel.
// It reports the median times, and the memory that a read allocates for each byte of the volume.
func BenchmarkReadBesideNibabel(b *testing.B) {
	thorax, large := testenv.Data(b, "volumes/thorax_ct_256.nii.gz"), filepath.Join(b.TempDir(), "ten.nii.gz")
	onHost := volume.Options{Device: gpu.CPU()}
	v, err := volume.ReadWith(thorax, onHost)
	must(b, err)
	must(b, volume.Write(large, &volume.Volume{Data: gpu.Concat(0, slices.Repeat([]*gpu.Array{v.Data}, 10)...), Geometry: v.Geometry}))

	peer := exec.Command(testenv.Tool(b, "python"), "testdata/time_nibabel.py")
	ask, err := peer.StdinPipe()
	must(b, err)
	out, err := peer.StdoutPipe()
	must(b, err)
	must(b, peer.Start())
	defer func() {
		ask.Close()
		must(b, peer.Wait())
	}()
	answers := bufio.NewReader(out)

	for _, path := range []string{thorax, large} {
		b.Run(filepath.Base(path), func(b *testing.B) {
			var ours, theirs []float64
			for b.Loop() {
				var before, after runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&before)
				start := time.Now()
				v, err := volume.ReadWith(path, onHost)
				must(b, err)
				ours = append(ours, time.Since(start).Seconds()*1000)
				runtime.ReadMemStats(&after)
				b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(v.Data.Bytes()), "allocated/byte")

				var ms, sum float64
				fmt.Fprintln(ask, path)
				_, err = fmt.Fscanln(answers, &ms, &sum)
				if must(b, err); sum != v.Data.Sum().Item() {
					b.Fatalf("the sum is %v, and nibabel's %v", v.Data.Sum().Item(), sum)
				}
				theirs = append(theirs, ms)
			}
			median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ours), "ms")
			b.ReportMetric(median(theirs), "nibabel-ms")
		})
	}
}
