package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/setup"
	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/signals"
	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/sweep"
)

type sweepFlags struct {
	sweep.Options
	sweep.Request
	session *sessionFlags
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
				f.Grid.Add(sweep.Axis{Name: strings.TrimSpace(name), Values: split(values)})
				return nil
			}
		}
		flags.FuncP("grid", "g", "try each value of a parameter, as `name=a,b,c`; a value that is a list stands in [ ]", axis(sweep.Split))
		flags.FuncP("parameter", "p", "set a parameter, as `name=value`, where "+sweep.RunMark+" is the run's folder; a repeated name adds to the grid",
			axis(func(value string) []string { return []string{value} }))
		flags.StringVar(&f.Each, "each", "input", "the parameter `NAME` that gets each FILE")
		flags.StringVarP(&f.Dir, "output", "o", "sweep", "keep the runs, results.csv and index.html in `DIR`")
		flags.IntVarP(&f.Processes, "jobs", "j", 0, "do at most `N` runs at once (default one for each GPU, or up to 4 on the CPU; no limit in Slurm)")
		flags.BoolVar(&f.Slurm, "slurm", false, "submit the runs as a job array, and wait for it")
		flags.StringArrayVar(&f.Sbatch, "sbatch", nil, "pass `FLAG` to sbatch, as in --sbatch=--gres=gpu:1; may be repeated")
		flags.BoolVar(&f.NoWait, "no-wait", false, "with --slurm, return once the job is submitted")
		flags.BoolVar(&f.Gather, "gather", false, "run nothing: write the table and the page from what is done")
		f.session = addSessionFlags(flags)
		addTimeoutFlag(flags, &f.Timeout)
		return func(args []string) error { return f.run(args[0], args[1:]) }
	},
}

func (f *sweepFlags) run(notebook string, files []string) error {
	ctx, stop := signals.Context()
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
	f.Flags = f.session.args()
	plan, err := f.Plan(notebook, files)
	if err != nil {
		return usageError{err}
	}
	if f.Slurm && !f.Gather {
		if f.Program, err = setup.LastingProgram(plan.SlurmDir()); err != nil {
			return err
		}
	} else if !f.Gather {
		f.session.explainDevice(ctx)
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
			ctx, stop := signals.Context()
			defer stop()
			return sweep.Task(ctx, args[0], task, tasks, os.Stdout)
		}
	},
}
