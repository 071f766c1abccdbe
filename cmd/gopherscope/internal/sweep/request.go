package sweep

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/kernel/runner"
	"github.com/gopherscope/gopherscope/notebooks"
)

// A Request is a sweep as the command line gives it.
type Request struct {
	Grid    Grid
	Each    string // the parameter that gets each file
	Dir     string
	Timeout time.Duration // of a cell
	Flags   []string      // for each run
}

// Plan checks all that can be checked before a run, and makes the sweep's folder.
func (r Request) Plan(notebook string, files []string) (*Plan, error) {
	text, path, err := notebooks.Read(notebook)
	if err != nil {
		return nil, err
	}
	outline := job.Outline(text)
	plan := &Plan{Code: outline.Code, Outputs: append(outline.Outputs, "output"), Flags: r.Flags}
	if r.Timeout > 0 {
		plan.Flags = append(plan.Flags, "--timeout", r.Timeout.String())
	}
	if plan.WorkDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(plan.WorkDir, path)
	}
	plan.Dir, plan.Notebook = absolute(r.Dir), absolute(path)
	if path == "" {
		plan.Notebook = notebooks.Scheme + notebooks.Name(strings.TrimPrefix(notebook, notebooks.Scheme))
		plan.Code = plan.Notebook
	}

	var grid Grid
	if len(files) > 0 {
		grid.Add(Axis{Name: r.Each, Values: files, Files: true})
	}
	for _, axis := range r.Grid {
		grid.Add(axis)
	}
	if err := plan.Expand(grid); err != nil {
		return nil, err
	}
	if err := runner.Check(text, runner.Options{Name: notebook, Parameters: plan.Runs[0].Parameters}); err != nil {
		return nil, err
	}
	return plan, os.MkdirAll(plan.Dir, 0o777)
}
