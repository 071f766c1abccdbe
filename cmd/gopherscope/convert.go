package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/stdlib/files"
)

var convertCommand = command{
	name:    "convert",
	args:    "IN OUT",
	summary: "write a file again in the format that OUT's extension names",
	minArgs: 2,
	maxArgs: 2,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		readOptions := readFlags(flags)
		return func(args []string) error {
			options, err := readOptions()
			if err != nil {
				return err
			}
			// The first signal lets the unfinished file be removed; a second ends the program at once.
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop)
			warnings, err := files.Convert(ctx, args[0], args[1], options)
			if err != nil && ctx.Err() != nil {
				return errors.New("interrupted; nothing was written")
			} else if err == nil {
				printWarnings(warnings)
			}
			return err
		}
	},
}
