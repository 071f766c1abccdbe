package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
)

// mostOnTheCPU is the default limit on processes that share the CPU: each holds its data in memory.
const mostOnTheCPU = 4

// GPUs returns what to put in CUDA_VISIBLE_DEVICES for each GPU that this process may use.
// It asks nvidia-smi, since loading the driver here would hold memory on the first GPU throughout the sweep.
func GPUs(ctx context.Context) (names []string) {
	list, limited := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !limited {
		out, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").Output()
		if err != nil {
			return nil
		}
		list = string(out)
	}
	for _, name := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		if strings.HasPrefix(name, "-") { // CUDA ignores the list from an invalid index on
			break
		}
		names = append(names, name)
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
