package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/sweep"
	"github.com/gopherscope/gopherscope/kernel/runner"
	"github.com/gopherscope/gopherscope/notebooks"
)

// sweepFlags are a sweep as the command line gives it.
type sweepFlags struct {
	sweep.Options
	grid      sweep.Grid
	each, dir string
	timeout   time.Duration
	session   *sessionFlags
}

var sweepCommand = command{
	name:    "sweep",
	args:    "NOTEBOOK [FILE]...",
	summary: "run a notebook for each file or point of a grid, here or through Slurm",
	minArgs: 1,
	maxArgs: -1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		f := &sweepFlags{Options: sweep.Options{Log: os.Stdout}}
		axis := func(split func(string) []string) func(string) error {
			return func(text string) error {
				name, values, ok := strings.Cut(text, "=")
				if !ok {
					return errors.New("want name=value")
				}
				f.grid.Add(sweep.Axis{Name: strings.TrimSpace(name), Values: split(values)})
				return nil
			}
		}
		flags.FuncP("grid", "g", "try each value of a parameter, as `name=a,b,c`; a value that is a list stands in [ ]", axis(sweep.Split))
		flags.FuncP("parameter", "p", "set a parameter, as `name=value`, where "+sweep.RunMark+" is the run's folder; a repeated name adds to the grid",
			axis(func(value string) []string { return []string{value} }))
		flags.StringVar(&f.each, "each", "input", "the parameter `NAME` that gets each FILE")
		flags.StringVarP(&f.dir, "output", "o", "sweep", "keep the runs, results.csv and index.html in `DIR`")
		flags.IntVarP(&f.Processes, "jobs", "j", 0, "do at most `N` runs at once (default one for each GPU, or up to 4 on the CPU; no limit in Slurm)")
		flags.BoolVar(&f.Slurm, "slurm", false, "submit the runs as a job array, and wait for it")
		flags.StringArrayVar(&f.Sbatch, "sbatch", nil, "pass `FLAG` to sbatch, as in --sbatch=--gres=gpu:1; may be repeated")
		flags.BoolVar(&f.NoWait, "no-wait", false, "with --slurm, return once the job is submitted")
		flags.BoolVar(&f.Gather, "gather", false, "run nothing: write the table and the page from what is done")
		f.session = addSessionFlags(flags)
		addTimeoutFlag(flags, &f.timeout)
		return func(args []string) error { return f.run(args[0], args[1:]) }
	},
}

func (f *sweepFlags) run(notebook string, files []string) error {
	ctx, stop := interruptible()
	defer stop()
	if err := f.check(); err != nil {
		return err
	}
	if here := !f.Slurm && !f.Gather; here && f.session.deviceName() != "cpu" { // a cluster's login node has no GPU
		if f.GPUs = sweep.GPUs(ctx); len(f.GPUs) == 0 {
			if err := f.session.checkDevice(); err != nil {
				return err
			}
		}
	}
	plan, err := f.plan(notebook, files)
	if err != nil {
		return usageError{err}
	}
	if f.Slurm && !f.Gather {
		if f.Program, err = lastingProgram(plan.SlurmDir()); err != nil {
			return err
		}
	}
	return plan.Run(ctx, f.Options)
}

func (f *sweepFlags) check() error {
	switch {
	case f.Processes < 0:
		return usagef("--jobs is %d; want 1 or more", f.Processes)
	case !f.Slurm && (f.NoWait || len(f.Sbatch) > 0):
		return usagef("--sbatch and --no-wait need --slurm")
	}
	if _, err := exec.LookPath("sbatch"); err != nil && f.Slurm && !f.Gather {
		return usagef("--slurm needs sbatch, which is not on the PATH")
	}
	return f.session.check()
}

// plan checks all that can be checked before a run, and makes the sweep's folder.
func (f *sweepFlags) plan(notebook string, files []string) (*sweep.Plan, error) {
	text, path, err := readNotebook(notebook)
	if err != nil {
		return nil, err
	}
	outline := job.Outline(text)
	plan := &sweep.Plan{Code: outline.Code, Outputs: append(outline.Outputs, "output"), Flags: f.session.args()}
	if f.timeout > 0 {
		plan.Flags = append(plan.Flags, "--timeout", f.timeout.String())
	}
	if plan.WorkDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(plan.WorkDir, path)
	}
	plan.Dir, plan.Notebook = absolute(f.dir), absolute(path)
	if path == "" {
		plan.Notebook = notebooks.Scheme + notebooks.Name(strings.TrimPrefix(notebook, notebooks.Scheme))
		plan.Code = plan.Notebook
	}

	var grid sweep.Grid
	if len(files) > 0 {
		grid.Add(sweep.Axis{Name: f.each, Values: files, Files: true})
	}
	for _, axis := range f.grid {
		grid.Add(axis)
	}
	if err := plan.Expand(grid); err != nil {
		return nil, err
	}
	if err := runner.Check(text, runner.Options{Name: notebook, Parameters: plan.Runs[0].Parameters}); err != nil {
		return nil, err
	}
	return plan, os.MkdirAll(plan.Dir, 0o777)
}

// sweepTaskCommand is what the script of a sweep's job array runs.
var sweepTaskCommand = command{
	name:    sweep.TaskCommand,
	args:    "PLAN TASK TASKS",
	minArgs: 3,
	maxArgs: 3,
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error {
			task, errTask := strconv.Atoi(args[1])
			tasks, errTasks := strconv.Atoi(args[2])
			if errTask != nil || errTasks != nil || task < 0 || task >= tasks {
				return usagef("want a task from 0 and the number of tasks, have %q and %q", args[1], args[2])
			}
			ctx, stop := interruptible()
			defer stop()
			return sweep.Task(ctx, args[0], task, tasks, os.Stdout)
		}
	},
}
