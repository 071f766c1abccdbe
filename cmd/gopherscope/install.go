package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/setup"
	"github.com/gopherscope/gopherscope/kernel/jupyter"
)

var installCommand = command{
	name:    "install",
	summary: "register the kernel with Jupyter",
	setup: func(flags *pflag.FlagSet) func([]string) error {
		prefix := flags.String("prefix", "", "install into the Python environment at `DIR`, not for the current user")
		alias := flags.Bool("as-gophernotes", false, "also register it as gophernotes, for notebooks that name that kernel")
		session := addSessionFlags(flags)
		return func([]string) error {
			if err := session.check(); err != nil {
				return err
			}
			names := []string{jupyter.Name}
			if *alias {
				names = append(names, "gophernotes")
			}
			return setup.Install(os.Stdout, *prefix, session.args(), names...)
		}
	},
}
