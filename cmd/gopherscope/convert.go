package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/signals"
	"github.com/gopherscope/gopherscope/internal/ledger"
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
			ctx, stop := signals.Context()
			defer stop()
			defer new(ledger.Ledger).Guard()()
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
