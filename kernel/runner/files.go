package runner

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/version"
	"github.com/gopherscope/gopherscope/kernel/internal/page"
)

const resultsFormat = 1

// isStream reports whether path can be written only once, as a pipe or /dev/stdout.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}

// checkFiles tries each output path, so that a long run does not end in a file that cannot be written.
// It also anchors them, since a cell may change the working folder.
func (r *run) checkFiles() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	for _, path := range []*string{&r.Notebook, &r.HTML, &r.Results} {
		if *path == "" {
			continue
		}
		if !isStream(*path) {
			f, err := atomicfile.Create(*path)
			if err != nil {
				return err
			}
			f.Close()
		}
		if !strings.HasPrefix(*path, "/") {
			*path = dir + "/" + *path // not cleaned: ".." after a link is not a lexical matter
		}
	}
	return nil
}

// checkpoint saves the cells that have finished.
func (r *run) checkpoint() error {
	if r.Notebook == "" || isStream(r.Notebook) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return atomicfile.Write(r.Notebook, r.notebook.Write)
}

// writeFiles writes every file that was asked for, and returns the first error. failure is the run's.
func (r *run) writeFiles(failure error) (first error) {
	write := func(path string, fill func(io.Writer) error) {
		if path == "" {
			return
		}
		if err := atomicfile.Write(path, fill); first == nil {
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
			Version: version.String(), Device: gpu.Default().String(), Engine: string(r.shell.Session().Engine()),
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
