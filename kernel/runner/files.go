package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/page"
)

const resultsFormat = 1

// A fileKind is what one of the run's own files is called, and how it starts.
type fileKind struct{ name, ending, start string }

var fileKinds = [...]fileKind{{"a notebook", ".ipynb", "{"}, {"a page", ".htm", "<!DOCTYPE html"}, {"a file of results", ".json", "{"}}

// check refuses a file that has neither the name nor the content of its kind. It may be an input that no cell has read yet.
func (k fileKind) check(path string) error {
	if atomicfile.IsStream(path) || strings.HasPrefix(strings.ToLower(filepath.Ext(path)), k.ending) {
		return nil
	}
	head := make([]byte, len(k.start))
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		if n, _ := f.Read(head); n > 0 && !strings.EqualFold(string(head), k.start) {
			return fmt.Errorf("cannot write %s: it exists, and is not %s; choose another name", path, k.name)
		}
	}
	return nil
}

// checkFiles tries each output path, so that a long run does not end in a file that cannot be written.
// It also anchors them, since a cell may change the working folder.
func (r *run) checkFiles() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	for i, path := range []*string{&r.Notebook, &r.HTML, &r.Results} {
		if *path == "" {
			continue
		}
		if err := cmp.Or(atomicfile.Try(*path), fileKinds[i].check(*path)); err != nil {
			return err
		}
		if !strings.HasPrefix(*path, "/") {
			*path = dir + "/" + *path // not cleaned: ".." after a link is not a lexical matter
		}
	}
	return nil
}

// checkpoint saves the cells that have finished.
func (r *run) checkpoint() error {
	if r.Notebook == "" || atomicfile.IsStream(r.Notebook) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.replace(r.Notebook, r.notebook.Write)
}

// replace writes one of the run's own files, unless a cell has read it.
func (r *run) replace(path string, fill func(io.Writer) error) error {
	if err := r.read.Check(path); err != nil {
		return err
	}
	return atomicfile.Write(path, fill)
}

// writeFiles writes every file that was asked for, and returns the first error. failure is the run's.
func (r *run) writeFiles(failure error) (first error) {
	write := func(path string, fill func(io.Writer) error) {
		if path == "" {
			return
		}
		if err := r.replace(path, fill); first == nil {
			first = err
		}
	}
	write(r.Notebook, r.notebook.Write)
	if r.Results == "" && r.HTML == "" {
		return first
	}
	results := r.gather(failure)
	write(r.Results, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(results)
	})
	write(r.HTML, func(w io.Writer) error {
		return page.Page{Name: r.Name, Dir: r.Dir, Notebook: r.notebook, Results: results}.Write(w)
	})
	return first
}

// gather collects the records of package report from the notebook's outputs.
func (r *run) gather(failure error) output.Results {
	results := output.Results{
		Format: resultsFormat, Values: map[string]json.RawMessage{}, Claims: []output.Claim{},
		Provenance: output.Provenance{
			Version: kernel.Version(), Device: gpu.Default().String(), Engine: string(r.shell.Session().Engine()),
			Parameters: r.parameters.values, Inputs: r.inputs.wait(),
		},
	}
	if failure != nil {
		results.Error = failure.Error()
	}
	for _, c := range r.notebook.Cells {
		for _, o := range c.Outputs {
			if v := (output.Value{}); o.Decode(output.ValueType, &v) {
				results.Values[v.Name] = v.Value
			}
			if claim := (output.Claim{}); o.Decode(output.ClaimType, &claim) {
				results.Claims = slices.DeleteFunc(results.Claims, func(old output.Claim) bool { return old.Name == claim.Name })
				results.Claims = append(results.Claims, claim)
			}
		}
	}
	return results
}
