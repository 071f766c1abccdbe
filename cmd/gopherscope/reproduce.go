package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/reproduce"
	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/signals"
)

var reproduceCommand = command{
	name:    "reproduce",
	args:    "[PAPER]...",
	summary: "rerun the papers, and write a site that sets their figures beside ours",
	maxArgs: -1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		options := reproduce.Options{Log: os.Stdout}
		flags.StringVarP(&options.Dir, "output", "o", "reproduction", "write the site into `DIR`")
		flags.BoolVar(&options.Full, "full", false, "use the papers' sizes, which takes long without a GPU")
		flags.BoolVar(&options.Quick, "quick", false, "use tiny sizes, only to see that all runs")
		flags.StringVar(&options.Data, "data", "", "use the public data sets in `DIR`, in place of phantoms")
		session := addSessionFlags(flags)
		return func(args []string) error {
			if err := session.checkDevice(); err != nil {
				return err
			}
			options.Papers, options.Flags = args, session.args()
			if err := options.Prepare(); err != nil {
				return usageError{err}
			}
			ctx, stop := signals.Context()
			defer stop()
			session.explainDevice(ctx)
			return options.Run(ctx)
		}
	},
}
