package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel"
)

// sessionFlags say what runs the cells, and where.
type sessionFlags struct {
	device, engine string
}

func addSessionFlags(flags *pflag.FlagSet) *sessionFlags {
	f := new(sessionFlags)
	f.addDevice(flags)
	flags.StringVar(&f.engine, "engine", "", "the interpreter: `ixgo|yaegi` (default ixgo)")
	return f
}

func (f *sessionFlags) addDevice(flags *pflag.FlagSet) {
	flags.StringVar(&f.device, "device", "", "where arrays live: `auto|cpu|cuda` (default $GOPHERSCOPE_DEVICE, or auto)")
}

func (f *sessionFlags) check() error {
	if !slices.Contains([]string{"", "auto", "cpu", "cuda"}, f.device) {
		return usagef("unknown device %q; use auto, cpu or cuda", f.device)
	}
	if !slices.Contains([]kernel.Engine{"", kernel.Ixgo, kernel.Yaegi}, kernel.Engine(f.engine)) {
		return usagef("unknown engine %q; use ixgo or yaegi", f.engine)
	}
	return nil
}

// open sets the default device, and returns the options of a session for a notebook in dir.
func (f *sessionFlags) open(dir string) (kernel.Options, error) {
	options := kernel.Options{Engine: kernel.Engine(f.engine), Dir: dir}
	if err := f.check(); err != nil {
		return options, err
	}
	name := f.deviceName()
	if name == "auto" { // the driver takes time to load, and is left until a cell needs it
		return options, os.Unsetenv("GOPHERSCOPE_DEVICE")
	}
	device, err := gpu.Open(name)
	if err != nil {
		return options, usageError{err}
	}
	gpu.SetDefault(device)
	return options, nil
}

// checkDevice is check for a command whose cells run in other processes. It also tries the device, if one is asked for.
func (f *sessionFlags) checkDevice() error {
	if err := f.check(); err != nil || f.deviceName() == "auto" {
		return err
	}
	if _, err := gpu.Open(f.deviceName()); err != nil {
		return usageError{err}
	}
	return nil
}

// explainDevice says once, for all the processes that will run cells, why a GPU is not used. It leaves that to a
// process of its own, since opening a GPU holds some of its memory.
func (f *sessionFlags) explainDevice(ctx context.Context) {
	if program, err := os.Executable(); err == nil && f.deviceName() == "auto" {
		cmd := exec.CommandContext(ctx, program, explainDeviceCommand.name)
		cmd.Stderr = os.Stderr
		_ = cmd.Run() // the runs say what is wrong, if anything is
	}
}

var explainDeviceCommand = command{
	name: "explain-device",
	setup: func(*pflag.FlagSet) func([]string) error {
		return func([]string) error {
			defer echoWarnings()()
			_, err := gpu.Open("auto")
			return err
		}
	},
}

// echoWarnings shows warnings where no cell does, until stop is called.
func echoWarnings() (stop func()) {
	return output.Overhear(func(text string) { fmt.Fprintln(os.Stderr, "warning:", text) })
}

func (f *sessionFlags) deviceName() string {
	return cmp.Or(f.device, os.Getenv("GOPHERSCOPE_DEVICE"), "auto")
}

// args returns the flags as they were given.
func (f *sessionFlags) args() (args []string) {
	if f.device != "" {
		args = append(args, "--device", f.device)
	}
	if f.engine != "" {
		args = append(args, "--engine", f.engine)
	}
	return args
}
