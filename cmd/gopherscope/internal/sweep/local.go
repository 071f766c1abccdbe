package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
)

// mostOnTheCPU is the default limit on processes that share the CPU: each holds its data in memory.
const mostOnTheCPU = 4

// GPUs returns what to put in CUDA_VISIBLE_DEVICES for each GPU or MIG instance that this process may use.
// It asks nvidia-smi, since loading the driver here would hold memory on the first GPU throughout the sweep.
func GPUs(ctx context.Context) (names []string) {
	list, limited := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !limited {
		out, err := exec.CommandContext(ctx, "nvidia-smi", "-L").Output()
		if err != nil {
			return nil
		}
		return listedGPUs(string(out))
	}
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); !gpuName.MatchString(name) { // CUDA ignores the list from there on, as for Slurm's NoDevFiles
			break
		}
		names = append(names, name)
	}
	return names
}

var (
	gpuName = regexp.MustCompile(`^(\d+|(GPU|MIG)-\S+)$`)
	gpuUUID = regexp.MustCompile(`\(UUID: ((GPU|MIG)-[^)\s]+)\)`)
)

// listedGPUs reads the list of "nvidia-smi -L". A GPU that is split into MIG instances is used through those alone.
func listedGPUs(list string) (names []string) {
	previous := ""
	for _, m := range gpuUUID.FindAllStringSubmatch(list, -1) {
		if m[2] == "MIG" && previous == "GPU" {
			names = names[:len(names)-1]
		}
		names, previous = append(names, m[1]), m[2]
	}
	return names
}

// runHere does the runs in a pool of processes: so many, or for 0 one for each GPU, or a few if there is none.
func (p *Plan) runHere(ctx context.Context, processes int, gpus []string, log io.Writer) error {
	cores := runtime.GOMAXPROCS(0)
	processes = min(cmp.Or(processes, len(gpus), min(cores, mostOnTheCPU)), len(p.Runs))
	var (
		mu           sync.Mutex
		taken, ended int
		errs         []error
		pool         sync.WaitGroup
	)
	for slot := range processes {
		env := []string{fmt.Sprint("GOMAXPROCS=", (cores+processes-1)/processes)}
		if len(gpus) > 0 {
			env = append(env, "CUDA_VISIBLE_DEVICES="+gpus[slot%len(gpus)])
		}
		pool.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for taken < len(p.Runs) && ctx.Err() == nil && len(errs) == 0 {
				r := p.Runs[taken]
				taken++
				mu.Unlock()
				rec, err := p.do(ctx, r, env...)
				mu.Lock()
				if err != nil {
					errs = append(errs, err)
					return
				}
				ended++
				fmt.Fprintf(log, "%d/%d %s: %s\n", ended, len(p.Runs), r.Name, rec.outcome())
			}
		})
	}
	pool.Wait()
	return errors.Join(errs[:min(len(errs), 1)]...)
}

func (rec record) outcome() string {
	if rec.State == done {
		return fmt.Sprintf("done in %.1f s", rec.Seconds)
	}
	return rec.State + ": " + rec.Reason
}
