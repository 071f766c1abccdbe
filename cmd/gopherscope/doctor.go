package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/setup"
)

var doctorCommand = command{
	name:    "doctor",
	summary: "say which device is used and why, try it, and look for Jupyter and ffmpeg",
	setup: func(*pflag.FlagSet) func([]string) error {
		return func([]string) error {
			return setup.Examine(func(topic, format string, args ...any) { fmt.Printf("%-9s%s\n", topic, fmt.Sprintf(format, args...)) })
		}
	},
}
