package main

import (
	"os"
	"os/signal"
	"time"

	"github.com/spf13/pflag"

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
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			interruptsCells.Store(true)
			ctx, stop := interruptible()
			defer stop()
			if os.Getenv("JPY_PARENT_PID") != "" {
				go whenOrphaned(stop)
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

// whenOrphaned calls stop once the parent process has died, so that a killed server leaves no kernel holding the GPU.
func whenOrphaned(stop func()) {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	stop()
}
