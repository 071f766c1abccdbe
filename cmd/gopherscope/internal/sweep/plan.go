// Package sweep runs one notebook many times, on this machine or through Slurm, and gathers the results.
//
// All of a sweep's state is in its folder. Each run has a folder there that is named after its parameters,
// so a sweep can be repeated, or its grid changed, and only what is new or has failed is run.
package sweep

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/kernel/runner"
)

// RunMark stands in a value for the run's own folder.
const RunMark = "{run}"

const mostRuns = 100_000

// An Axis is a parameter and the values that it takes.
type Axis struct {
	Name   string
	Values []string
	Files  bool // the values are paths, in which RunMark means nothing
}

// A Grid is every combination of its axes' values. The last axis changes fastest.
type Grid []Axis

// Add adds values to the axis of that name, which it makes if need be. A value that is there already is skipped.
func (g *Grid) Add(axis Axis) {
	i := slices.IndexFunc(*g, func(a Axis) bool { return a.Name == axis.Name })
	if i < 0 {
		i, *g = len(*g), append(*g, Axis{Name: axis.Name, Files: axis.Files})
	}
	seen := map[string]bool{}
	(*g)[i].Values = slices.DeleteFunc(append((*g)[i].Values, axis.Values...), func(v string) bool {
		defer func() { seen[v] = true }()
		return seen[v]
	})
}

// Split cuts a list of values at the commas that are not inside square brackets.
func Split(list string) (values []string) {
	depth, start := 0, 0
	for i, r := range list {
		switch {
		case r == '[':
			depth++
		case r == ']' && depth > 0:
			depth--
		case r == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

// A Run is one point of a grid.
type Run struct {
	Name       string // of its folder
	Parameters []runner.Parameter
}

// A Plan is all that a process needs to do a sweep's runs. Its paths are absolute.
type Plan struct {
	Dir      string   // the sweep's folder
	WorkDir  string   // where cells run
	Notebook string   // a path, or a built-in notebook's name after notebooks.Scheme
	Code     string   // the hash of its code; for a built-in notebook, which is part of the program, its name
	Outputs  []string // the parameters that name what it writes
	Flags    []string // for each "gopherscope run"
	Runs     []Run
}

func (p *Plan) folder(r Run) string { return filepath.Join(p.Dir, "runs", r.Name) }

// stem returns the path of a run's files, without their endings.
func (p *Plan) stem(r Run) string { return filepath.Join(p.folder(r), runStem) }

const runStem = "run"

// ownEndings are those of the files that the sweep keeps for each run.
var ownEndings = []string{job.PageFile, job.NotebookFile, job.ResultsFile, job.PictureFile, job.LogFile, recordEnding, claimsEnding}

func isOwnFile(name string) bool {
	ending, ok := strings.CutPrefix(name, runStem)
	return ok && slices.Contains(ownEndings, ending)
}

// absolute returns a path as cells understand it.
func (p *Plan) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return p.WorkDir + "/" + path
}

// outputs returns the parameters of a run that name a file or a folder to write.
func (p *Plan) outputs(r Run) (outputs []runner.Parameter) {
	for _, parameter := range r.Parameters {
		if parameter.Value != "" && slices.Contains(p.Outputs, parameter.Name) && !atomicfile.IsStream(p.absolute(parameter.Value)) {
			outputs = append(outputs, parameter)
		}
	}
	return outputs
}

// Expand gives the plan a run for each point of the grid.
func (p *Plan) Expand(g Grid) error {
	count := 1
	for _, axis := range g {
		if count *= len(axis.Values); count > mostRuns {
			return fmt.Errorf("the grid has more than %d runs", mostRuns)
		}
	}
	if len(g) == 0 {
		return errors.New("there is nothing to sweep; give input files, or --grid name=a,b,c")
	}
	written := map[string]string{}
	for index := range count {
		r := Run{Parameters: make([]runner.Parameter, len(g))}
		for k, axis := range slices.Backward(g) {
			r.Parameters[k] = runner.Parameter{Name: axis.Name, Value: axis.Values[index%len(axis.Values)]}
			index /= len(axis.Values)
		}
		r.Name = folderName(g, r.Parameters)
		for k := range r.Parameters {
			parameter := &r.Parameters[k]
			if !g[k].Files {
				parameter.Value = strings.ReplaceAll(parameter.Value, RunMark, p.folder(r))
			}
		}
		for _, output := range p.outputs(r) {
			place := ledger.Place(p.absolute(output.Value))
			if name, own := within(p.folder(r), place); own && isOwnFile(name) {
				return fmt.Errorf("the sweep keeps a file %s/%s itself; give %s another name", RunMark, name, output.Name)
			} else if other, taken := written[place]; taken && other != r.Name {
				return fmt.Errorf("several runs would write %s; give each its own with -p %s=%s/%s", output.Value, output.Name, RunMark, filepath.Base(output.Value))
			}
			written[place] = r.Name
		}
		p.Runs = append(p.Runs, r)
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.]+`)

// folderName returns a name that hints at the parameters, and depends on nothing else, not even on their order.
func folderName(g Grid, parameters []runner.Parameter) string {
	const longestHint = 60
	var all, hints []string
	for k, p := range parameters {
		all = append(all, fmt.Sprintf("%q=%q", p.Name, p.Value))
		if g[k].Files {
			hints = append(hints, "\x00"+filepath.Base(p.Value)) // sorts first
		} else if !strings.Contains(p.Value, RunMark) {
			hints = append(hints, p.Name+"_"+filepath.Base(p.Value))
		}
	}
	slices.Sort(all)
	slices.Sort(hints)
	hint := unsafeInName.ReplaceAllString(strings.Join(hints, "-"), "-")
	return strings.TrimLeft(fmt.Sprintf("%s-%.6x", hint[:min(len(hint), longestHint)], sha256.Sum256([]byte(strings.Join(all, ",")))), "-.")
}
