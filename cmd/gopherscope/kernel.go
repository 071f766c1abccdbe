package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/signals"
	"github.com/gopherscope/gopherscope/kernel/jupyter"
)

var kernelCommand = command{
	name:    "kernel",
	args:    "CONNECTION_FILE",
	summary: "serve as a kernel; Jupyter runs this",
	minArgs: 1,
	maxArgs: -1, // "jupyter run" and "jupyter console" add their own arguments
	setup: func(flags *pflag.FlagSet) func([]string) error {
		session := addSessionFlags(flags)
		return func(args []string) error {
			interrupts := signals.Interrupts()
			ctx, stop := signals.Context()
			defer stop()
			if os.Getenv("JPY_PARENT_PID") != "" {
				go signals.WhenOrphaned(stop)
			}
			dir, err := os.Getwd() // Jupyter starts a kernel in its notebook's folder
			if err != nil {
				return err
			}
			options, err := session.open(dir)
			if err != nil {
				return err
			}
			return jupyter.Serve(ctx, args[0], options, interrupts)
		}
	},
}
