package main

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/signals"
	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/sweep"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/kernel/runner"
	"github.com/gopherscope/gopherscope/notebooks"
)

var runCommand = command{
	name:    "run",
	args:    "NOTEBOOK",
	summary: "run a notebook file, or a built-in one by name",
	minArgs: 1,
	maxArgs: 1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		options := runner.Options{Echo: true}
		flags.FuncP("parameter", "p", "set a variable of the cell tagged parameters, as `name=value`; lists have commas", func(text string) error {
			name, value, ok := strings.Cut(text, "=")
			if !ok {
				return errors.New("want name=value")
			}
			options.Parameters = append(options.Parameters, runner.Parameter{Name: strings.TrimSpace(name), Value: value})
			return nil
		})
		flags.StringVarP(&options.Notebook, "output", "o", "", "write the notebook with its outputs to `OUT.ipynb`, after every cell")
		flags.StringVar(&options.HTML, "html", "", "write one self-contained page to `FILE`")
		flags.StringVar(&options.Results, "results", "", "write the reported values and claims to `FILE`, as JSON")
		session := addSessionFlags(flags)
		addTimeoutFlag(flags, &options.Timeout)
		flags.BoolVar(&options.AllowErrors, "allow-errors", false, "go on after a cell fails; the exit status is still 1")
		sweepRun := flags.String(sweep.RunFlag, "", "write only what belongs to the sweep's run in `DIR`")
		flags.Lookup(sweep.RunFlag).Hidden = true
		return func(args []string) error {
			if *sweepRun != "" {
				defer ledger.Require(sweep.Owner(*sweepRun).Claim)()
			}
			return runNotebook(args[0], options, session)
		}
	},
}

func addTimeoutFlag(flags *pflag.FlagSet, timeout *time.Duration) {
	flags.Func("timeout", "stop a cell that takes longer than `D`, such as 90s or 5m", func(text string) (err error) {
		if _, notNumber := strconv.ParseFloat(text, 64); notNumber == nil {
			text += "s"
		}
		if *timeout, err = time.ParseDuration(text); err != nil || *timeout < 0 {
			return errors.New("want a duration such as 90s or 5m")
		}
		return nil
	})
}

func runNotebook(name string, options runner.Options, session *sessionFlags) error {
	text, path, err := notebooks.Read(name)
	if err != nil {
		return usageError{err}
	}
	if err := job.CheckDistinct(path, options); err != nil {
		return usageError{err}
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	if options.Options, err = session.open(dir); err != nil {
		return err
	}
	options.Name = filepath.Base(name)

	ctx, stop := signals.Context()
	defer stop()
	if err = runner.Run(ctx, text, options); errors.Is(err, runner.ErrRefused) {
		return usageError{err}
	}
	return err
}
