// Package bench times the workloads of "gopherscope bench". The scripts in tests/peers time the same work in Python.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
)

// A Workload is one or more timed cases, whose inputs are already on the device.
type Workload struct {
	Name string
	run  func(ctx context.Context, d *gpu.Device, report reporter) error
}

// Workloads lists them all.
var Workloads = []Workload{
	{"ceilings", ceilingsWorkload}, {"reduce", reduceWorkload}, {"elementwise", elementwiseWorkload}, {"gaussian", gaussianWorkload},
	{"fft", fftWorkload}, {"spmv", spmvWorkload}, {"cg", cgWorkload}, {"graphcut", cutWorkload}, {"levelset", levelsetWorkload},
	{"framefilter", framefilterWorkload},
	{"arfi", arfiWorkload},
	{"saliency", saliencyWorkload},
	{"spn", spnWorkload}, {"photons", photonsWorkload},
	{"clicks", clicksWorkload},
	{"map", mapWorkload}, {"stencil", stencilWorkload},
}

// Large lists the workloads that need gigabytes or minutes, and run only when they are named.
var Large = []Workload{{"stream", streamWorkload}, {"stream-2048", hugeWorkload}, {"sources", sourcesWorkload}, {"recipes", recipesWorkload}}

// Run checks the result of each case on the default device, and then reports its time.
func (w Workload) Run(ctx context.Context, report func(name string, ms float64)) (err error) {
	failure := gpu.Try(func() {
		err = w.run(ctx, gpu.Default(), func(name string, ms float64) { report(strings.TrimSpace(w.Name+" "+name), ms) })
	})
	if err = cmp.Or(failure, err); err != nil {
		return fmt.Errorf("%s: %w", w.Name, err)
	}
	return nil
}

type reporter func(name string, ms float64)

// patience is the time after which a case makes do with the repeats that it has.
const patience = 5 * time.Second

// time checks the first result of run, warms up, and reports the median wall time until the device is idle.
func (report reporter) time(d *gpu.Device, name string, repeats int, run func() (*gpu.Array, error), check func(*gpu.Array) error) error {
	const warmUps = 3
	var times []float64
	for began := time.Now(); len(times) < warmUps+repeats && (len(times) < 2 || time.Since(began) < patience); {
		d.Wait()
		start := time.Now()
		result, err := run()
		d.Wait()
		times = append(times, time.Since(start).Seconds()*1e3)
		if err == nil && check != nil && len(times) == 1 {
			err = check(result)
		}
		if err != nil {
			return err
		}
		result.Free()
	}
	times = times[min(warmUps, len(times)/2):]
	slices.Sort(times)
	report(name, times[len(times)/2])
	return nil
}

// op adapts an array operation.
func op(f func() *gpu.Array) func() (*gpu.Array, error) {
	return func() (*gpu.Array, error) { return f(), nil }
}

// publicData returns an absolute path in the folder that GOPHERSCOPE_DATA names, and whether it is there.
func publicData(parts ...string) (path string, found bool) {
	folder := os.Getenv("GOPHERSCOPE_DATA")
	path, _ = filepath.Abs(filepath.Join(folder, filepath.Join(parts...)))
	_, err := os.Stat(path)
	return path, folder != "" && err == nil
}

func within(what string, err, limit float64) error {
	if !(err <= limit) {
		return fmt.Errorf("wrong result: %s is %g, above %g", what, err, limit)
	}
	return nil
}

// Choose returns the workloads of these names, or for none the standard ones.
func Choose(names []string) (chosen []Workload, err error) {
	if len(names) == 0 {
		return Workloads, nil
	}
	var known []string
	all := slices.Concat(Workloads, Large)
	for _, w := range all {
		known = append(known, w.Name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("unknown workload %q; want %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
