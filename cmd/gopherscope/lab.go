package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/setup"
)

var labCommand = command{
	name:    "lab",
	args:    "[-- JUPYTER_FLAG...]",
	summary: "open JupyterLab in this folder, with the kernel and the examples",
	maxArgs: -1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		var lab setup.Lab
		flags.IntVar(&lab.Port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default 8888, or the next that is free)")
		flags.BoolVar(&lab.NoBrowser, "no-browser", false, "only print the address")
		session := addSessionFlags(flags)
		return func(args []string) error {
			if len(args) > 0 && flags.ArgsLenAtDash() != 0 {
				return usagef("unexpected argument %q; JupyterLab's own go after --", args[0])
			}
			if err := session.check(); err != nil {
				return err
			}
			lab.KernelFlags = session.args()
			return lab.Exec(args, os.Stdout, os.Stderr)
		}
	},
}
