// Package reproduce runs the papers' notebooks, and gathers their claims on one page.
package reproduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/kernel/runner"
	"github.com/gopherscope/gopherscope/notebooks"
)

// Options say what to reproduce, and how.
type Options struct {
	Dir         string   // for the site
	Papers      []string // none for all
	Full, Quick bool
	Data        string   // the folder of public data, or ""
	Flags       []string // for each "gopherscope run"
	Log         io.Writer
}

// dataEnding is added to a paper's name for the files of its recipe's run on public data.
const dataEnding = ".data"

// Prepare checks the options and makes the site's folder.
func (o *Options) Prepare() (err error) {
	var names, paths []string
	for _, p := range papers() {
		if names = append(names, p.name); o.wants(p) && p.data.path != "" {
			paths = append(paths, p.data.path)
		}
	}
	for _, name := range o.Papers {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown paper %q; there are: %s", name, strings.Join(names, ", "))
		}
	}
	switch {
	case o.Full && o.Quick:
		return errors.New("--full and --quick exclude each other")
	case o.Data != "" && !slices.ContainsFunc(paths, o.has):
		return fmt.Errorf("--data %s holds none of the public data: %s", o.Data, strings.Join(paths, ", "))
	}
	if err := os.MkdirAll(o.Dir, 0o777); err != nil {
		return err
	}
	return cmp.Or(o.checkFolder(), atomicfile.Try(o.index()))
}

// checkFolder refuses a folder in which the site would replace files of another origin, such as a copy of a paper's notebook.
func (o *Options) checkFolder() error {
	foreign := func(path string) error {
		return fmt.Errorf("%s is not from an earlier reproduction, and would be replaced; choose another folder with -o", path)
	}
	if page, _ := os.ReadFile(o.index()); len(page) > 0 && !strings.Contains(string(page), "<span>gopherscope</span>") {
		return foreign(o.index())
	}
	for _, p := range papers() {
		stem := filepath.Join(o.Dir, p.name)
		if _, err := os.Stat(stem + job.LogFile); err == nil || !o.wants(p) { // a run starts with its log
			continue
		}
		for _, ending := range []string{job.NotebookFile, job.PageFile, job.PictureFile} {
			if _, err := os.Stat(stem + ending); err == nil {
				return foreign(stem + ending)
			}
		}
	}
	return nil
}

func (o *Options) index() string { return filepath.Join(o.Dir, "index.html") }

func (o *Options) wants(p paper) bool { return len(o.Papers) == 0 || slices.Contains(o.Papers, p.name) }

// has reports whether the data folder holds a file or folder.
func (o *Options) has(path string) bool {
	_, err := os.Stat(filepath.Join(o.Data, path))
	return o.Data != "" && path != "" && err == nil
}

// Run runs the papers one after another, since they time themselves. One that fails does not stop the rest.
// The first page also shows the papers that were not asked for, if the folder has their results.
func (o *Options) Run(ctx context.Context) error {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return err
	}
	fmt.Fprintf(o.Log, "Each paper's progress goes to %s.\n", filepath.Join(o.Dir, "NAME"+job.LogFile))
	var (
		sections []section
		failed   []string
	)
	for _, p := range papers() {
		if !o.wants(p) || ctx.Err() != nil {
			if s := readSection(dir, p); s.Ran {
				s.Remarks = append(s.Remarks, "These results are from an earlier run.")
				sections = append(sections, s)
			}
			continue
		}
		fmt.Fprintf(o.Log, "%-12s ", p.name)
		start := time.Now()
		failure := o.runPaper(ctx, dir, p)
		s := readSection(dir, p)
		if o.Data != "" && !o.has(p.data.path) {
			s.Remarks = append(s.Remarks, "The data folder has no "+p.data.path+".")
		}
		if failure != nil {
			s.Results.Error, failed = failure.Error(), append(failed, p.name)
			fmt.Fprintf(o.Log, "failed: %v\n", failure)
		} else {
			fmt.Fprintf(o.Log, "%4.0f s   %v\n", time.Since(start).Seconds(), s.Tally)
		}
		for _, remark := range s.Remarks {
			fmt.Fprintf(o.Log, "%22s%s\n", "", remark)
		}
		sections = append(sections, s)
	}
	if err := writeIndex(o.index(), sections); err != nil {
		return err
	}
	fmt.Fprintln(o.Log, "Open", o.index())
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case len(failed) > 0:
		return fmt.Errorf("%s failed; see %s", strings.Join(failed, ", "), filepath.Join(o.Dir, failed[0]+job.LogFile))
	}
	return nil
}

func (o *Options) runPaper(ctx context.Context, dir string, p paper) error {
	var sizes []runner.Parameter
	if o.Full {
		sizes = []runner.Parameter{{Name: "full", Value: "true"}}
	} else if o.Quick {
		sizes = []runner.Parameter{{Name: "quick", Value: "true"}}
	}
	run := func(notebook, stem string, parameters []runner.Parameter) error {
		return job.Job{Notebook: notebooks.Scheme + notebook, Parameters: parameters, Flags: o.Flags, Stem: filepath.Join(dir, stem)}.Run(ctx)
	}
	_ = os.Remove(filepath.Join(dir, p.name+dataEnding+job.ResultsFile)) // there may be none
	if !o.has(p.data.path) {
		return run(p.name, p.name, sizes)
	}
	data := append([]runner.Parameter{{Name: "input", Value: filepath.Join(o.Data, p.data.path)}}, p.data.parameters...)
	if p.data.recipe == "" {
		return run(p.name, p.name, append(sizes, data...))
	}
	if err := run(p.name, p.name, sizes); err != nil {
		return err
	}
	if err := run(p.data.recipe, p.name+dataEnding, data); err != nil {
		return fmt.Errorf("%s on %s: %w", p.data.recipe, p.data.path, err)
	}
	return nil
}
