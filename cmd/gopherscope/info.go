package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

var infoCommand = command{
	name:    "info",
	args:    "FILE",
	summary: "say what a file or a folder holds",
	minArgs: 1,
	maxArgs: 1,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		asJSON := flags.Bool("json", false, "print one JSON object")
		readOptions := readFlags(flags)
		return func(args []string) error {
			options, err := readOptions()
			if err != nil {
				return err
			}
			facts, err := files.Describe(context.Background(), args[0], options)
			if err != nil {
				return err
			}
			printWarnings(facts.Warnings())
			if *asJSON {
				return json.NewEncoder(os.Stdout).Encode(facts)
			}
			_, err = fmt.Print(facts)
			return err
		}
	},
}

// readFlags declares the flags that say how to read a file, and returns the function that gathers them once they are parsed.
func readFlags(flags *pflag.FlagSet) func() (volume.Options, error) {
	var options volume.Options
	flags.StringVar(&options.Variable, "variable", "", "read this `NAME` of a MAT-file, an HDF5 file, a Zarr store or a .npz archive")
	flags.StringVar(&options.Series, "series", "", "read this `NAME` among a folder's DICOM series")
	flags.StringVar(&options.Scan, "scan", "", "the `PATH` of the scan on which an RT structure set was drawn")
	flags.IntSliceVar(&options.Shape, "shape", nil, "read raw values of this `SHAPE`, slowest axis first, such as 30,512,512")
	name := flags.String("type", "", "the element `TYPE` of raw values, such as uint16")
	flags.IntVar(&options.Offset, "offset", 0, "the `BYTES` before raw values, or -1 if they end the file")
	flags.BoolVar(&options.BigEndian, "big-endian", false, "raw values are big-endian")
	return func() (volume.Options, error) {
		var names []string
		for t := range gpu.Complex128 + 1 {
			names = append(names, t.String())
		}
		options.Type = gpu.DType(max(slices.Index(names, *name), 0))
		switch {
		case options.Shape != nil && !slices.Contains(names, *name):
			return options, usagef("--shape needs a --type among %v", names)
		case options.Shape == nil && (*name != "" || options.Offset != 0 || options.BigEndian):
			return options, usagef("--type, --offset and --big-endian describe raw values, and need --shape")
		}
		return options, nil
	}
}

func printWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
}
