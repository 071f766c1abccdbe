package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/kernel"
)

var versionCommand = command{
	name:    "version",
	summary: "print the version",
	setup: func(*pflag.FlagSet) func([]string) error {
		return func([]string) error {
			fmt.Printf("gopherscope %s (%s, %s/%s)\n", kernel.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return nil
		}
	},
}
