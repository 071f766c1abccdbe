package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/notebooks"
)

var examplesCommand = command{
	name:    "examples",
	args:    "DIR",
	summary: "write the built-in notebooks into a folder, overwriting nothing",
	minArgs: 1,
	maxArgs: 1,
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error { return writeExamples(args[0]) }
	},
}

func writeExamples(dir string) error {
	for _, file := range notebooks.Paths() {
		path := filepath.Join(dir, file)
		if _, err := os.Lstat(path); err == nil {
			fmt.Println("kept ", path)
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		text, _ := notebooks.Find(file)
		if err := atomicfile.WriteFile(path, text); err != nil {
			return err
		}
		fmt.Println("wrote", path)
	}
	return nil
}
