package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/bench"
	"github.com/gopherscope/gopherscope/gpu"
)

var benchCommand = command{
	name:    "bench",
	args:    "[WORKLOAD]...",
	summary: "check and time the standard workloads, or those named",
	maxArgs: -1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		asJSON := flags.Bool("json", false, "print one JSON object")
		var session sessionFlags
		session.addDevice(flags)
		return func(names []string) error {
			workloads, err := bench.Choose(names)
			if err != nil {
				return usageError{err}
			}
			if _, err := session.open(""); err != nil {
				return err
			}
			defer echoWarnings()()
			return runBench(workloads, *asJSON)
		}
	},
}

func runBench(workloads []bench.Workload, asJSON bool) error {
	results := struct {
		Device string             `json:"device"`
		MS     map[string]float64 `json:"ms"`
	}{gpu.Default().String(), map[string]float64{}}
	if !asJSON {
		fmt.Println(results.Device)
	}
	for _, w := range workloads {
		err := w.Run(context.Background(), func(name string, ms float64) {
			if results.MS[name] = ms; !asJSON {
				fmt.Printf("%-28s %10.3f ms\n", name, ms)
			}
		})
		if err != nil {
			return err
		}
	}
	if !asJSON {
		return nil
	}
	return json.NewEncoder(os.Stdout).Encode(results)
}
