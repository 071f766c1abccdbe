package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/notebooks"
)

var examplesCommand = command{
	name:    "examples",
	args:    "DIR",
	summary: "write the built-in notebooks into a folder, overwriting nothing",
	minArgs: 1,
	maxArgs: 1,
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error { return notebooks.Write(args[0], os.Stdout) }
	},
}
