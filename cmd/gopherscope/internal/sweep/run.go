package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

// The states of a run.
const (
	done    = "done"
	failed  = "failed"
	missing = "missing" // not begun, not ended, or out of date
)

const (
	recordEnding = ".status.json"
	recordFormat = 2
)

// A record is what a run leaves when it begins, and again when it ends.
type record struct {
	Format  int               `json:"format"`
	State   string            `json:"state"`
	Reason  string            `json:"reason,omitempty"`
	Seconds float64           `json:"seconds,omitempty"`
	Code    string            `json:"code"`              // as in the plan
	Inputs  map[string]string `json:"inputs,omitempty"`  // the stamp of each file that it read
	Outputs []string          `json:"outputs,omitempty"` // the files that it made, from its folder unless they are absolute; each is quoted, to keep names that are not UTF-8
}

func (p *Plan) write(r Run, rec record) error {
	text, err := json.MarshalIndent(rec, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(p.stem(r)+recordEnding, text)
}

// read returns a run's record as it was left, in today's format.
func (p *Plan) read(r Run) (rec record, ok bool) {
	text, err := os.ReadFile(p.stem(r) + recordEnding)
	if err != nil || json.Unmarshal(text, &rec) != nil {
		return rec, false
	} else if rec.Format < recordFormat {
		p.migrate(r, &rec)
	}
	return rec, true
}

// check returns a run's record, with the state that it has now.
func (p *Plan) check(r Run) record {
	rec, ok := p.read(r)
	switch {
	case !ok:
		return record{State: missing, Reason: "it has not run"}
	case rec.Code != p.Code:
		return record{State: missing, Reason: "the notebook has changed since it ran"}
	case rec.State != done:
		return rec
	}
	if _, err := job.ReadResults(p.stem(r)); err != nil {
		return record{State: missing, Reason: "its results are gone"}
	}
	for path, was := range rec.Inputs {
		if p.stamp(path) != was {
			return record{State: missing, Reason: path + " has changed since it ran"}
		}
	}
	for _, quoted := range rec.Outputs {
		path := p.outputPath(r, quoted)
		if _, err := os.Stat(path); err != nil {
			return record{State: missing, Reason: "its output " + path + " is gone"}
		}
	}
	return rec
}

// outputPath returns the absolute path of one of a record's outputs.
func (p *Plan) outputPath(r Run, quoted string) string {
	path, _ := strconv.Unquote(quoted) // a damaged name stands for the folder
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.folder(r), path)
}

// files returns the time of each file in a run's folder that is not the sweep's own.
func (p *Plan) files(r Run) map[string]time.Time {
	times := map[string]time.Time{}
	_ = fs.WalkDir(os.DirFS(p.folder(r)), ".", func(name string, _ fs.DirEntry, _ error) error { // what cannot be read is no output
		if info, err := os.Stat(filepath.Join(p.folder(r), name)); err == nil && !info.IsDir() && !isOwnFile(name) {
			times[name] = info.ModTime()
		}
		return nil
	})
	return times
}

// made returns the outputs of a run that has just ended, given the files that its folder had before.
func (p *Plan) made(r Run, before map[string]time.Time) (quoted []string) {
	for name, when := range p.files(r) {
		if !when.Equal(before[name]) {
			quoted = append(quoted, strconv.Quote(name))
		}
	}
	for _, path := range Owner(p.folder(r)).claimed() {
		if _, err := os.Stat(path); err == nil {
			quoted = append(quoted, strconv.Quote(path))
		}
	}
	slices.Sort(quoted)
	return quoted
}

// claimOutputs claims the files that a run's parameters name, since a cell may write them with package os, unseen.
func (p *Plan) claimOutputs(r Run) error {
	for _, output := range p.outputs(r) {
		path := p.absolute(output.Value)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			continue
		}
		if err := Owner(p.folder(r)).Claim(path); err != nil {
			return fmt.Errorf("cannot write %s: %w", output.Value, err)
		}
	}
	return nil
}

// stamp returns a hash of the size and the time of a file, or of each in a folder. Reading them all would take as long as many runs.
func (p *Plan) stamp(path string) string {
	path, _ = filepath.EvalSymlinks(p.absolute(path))
	sum := sha256.New()
	_ = filepath.WalkDir(path, func(name string, _ fs.DirEntry, _ error) error { // what cannot be read changes the hash by its absence
		if name == p.Dir {
			return fs.SkipDir
		}
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

// do does one run, with env added to its environment. Its error is for a record that cannot be kept.
func (p *Plan) do(ctx context.Context, r Run, env ...string) (record, error) {
	rec := record{Format: recordFormat, State: missing, Reason: "it began and has not ended: it was killed, or is still running", Code: p.Code}
	if text, err := os.ReadFile(p.Notebook); err == nil {
		rec.Code = job.Outline(text).Code // it may have been edited while this run waited
	}
	if err := os.MkdirAll(p.folder(r), 0o777); err != nil {
		return rec, err
	}
	p.adopt(r)
	if err := p.write(r, rec); err != nil {
		return rec, err
	}
	start, before := time.Now(), p.files(r)
	failure := p.claimOutputs(r)
	if failure == nil {
		flags := append([]string{"--" + RunFlag, p.folder(r)}, p.Flags...)
		failure = job.Job{Notebook: p.Notebook, Parameters: r.Parameters, Flags: flags, Env: env, Dir: p.WorkDir, Stem: p.stem(r)}.Run(ctx)
	}
	rec.Outputs = p.made(r, before)
	rec.State, rec.Reason, rec.Seconds = done, "", float64(time.Since(start).Milliseconds())/1000
	if failure != nil {
		rec.State, rec.Reason = failed, failure.Error()
	} else if results, err := job.ReadResults(p.stem(r)); err == nil {
		rec.Inputs = map[string]string{}
		for path := range results.Provenance.Inputs {
			rec.Inputs[path] = p.stamp(path)
		}
	}
	return rec, p.write(r, rec)
}

// pending returns the plan of the runs that are not done.
func (p *Plan) pending() *Plan {
	rest := *p
	rest.Runs = nil
	for _, r := range p.Runs {
		if p.check(r).State != done {
			rest.Runs = append(rest.Runs, r)
		}
	}
	return &rest
}
