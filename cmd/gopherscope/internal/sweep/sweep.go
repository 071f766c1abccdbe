package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Options say where a plan's runs are done.
type Options struct {
	Processes int      // the most runs at once; 0 for the default
	GPUs      []string // as from [GPUs]

	Slurm   bool
	Sbatch  []string // more arguments for sbatch
	Program string   // this program, where the cluster's nodes find it
	NoWait  bool     // return once the job is submitted

	Gather bool // run nothing

	Log io.Writer
}

// Run does the runs that are not done, and writes the table and the page. It fails if any run is still not done.
func (p *Plan) Run(ctx context.Context, o Options) error {
	if err := p.checkFolder(); err != nil {
		return err
	}
	if o.Gather {
		return p.report(o.Log)
	}
	unlock, err := p.lock()
	if err != nil {
		return err
	}
	defer unlock()

	jobID, err := p.earlierJob(ctx)
	if err != nil {
		return err
	}
	if jobID != "" {
		if fmt.Fprintf(o.Log, "Job %s of this sweep is still in the queue.\n", jobID); o.NoWait {
			return nil
		}
		if err := p.await(ctx, jobID, o.Log); err != nil {
			return err
		}
	}

	rest := p.pending()
	fmt.Fprintf(o.Log, "%d to run, %d done before.\n", len(rest.Runs), len(p.Runs)-len(rest.Runs))
	switch {
	case len(rest.Runs) == 0:
	case !o.Slurm:
		err = rest.runHere(ctx, o.Processes, o.GPUs, o.Log)
	default:
		if jobID, err = rest.submit(ctx, o); err != nil {
			return err
		}
		if fmt.Fprintf(o.Log, "Submitted job %s.\n", jobID); o.NoWait {
			return nil
		}
		err = p.await(ctx, jobID, o.Log)
	}
	if unfinished := p.report(o.Log); err == nil {
		return unfinished
	}
	return err
}

// lock keeps two sweeps from using one folder at once, where the file system can do that.
func (p *Plan) lock() (unlock func(), err error) {
	file, err := os.OpenFile(filepath.Join(p.Dir, ".lock"), os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		file.Close()
		return nil, fmt.Errorf("another sweep is running in %s", p.Dir)
	}
	return func() { file.Close() }, nil
}
