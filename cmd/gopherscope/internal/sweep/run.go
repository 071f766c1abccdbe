package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

const recordEnding = ".status.json"

// A record is what a run leaves when it begins, and again when it ends.
type record struct {
	State   string            `json:"state"`
	Reason  string            `json:"reason,omitempty"`
	Seconds float64           `json:"seconds,omitempty"`
	Code    string            `json:"code"`             // the hash of the notebook's
	Inputs  map[string]string `json:"inputs,omitempty"` // the stamp of each file that it read
}

func (p *Plan) write(r Run, rec record) error {
	text, err := json.MarshalIndent(rec, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(p.stem(r)+recordEnding, text)
}

// check returns a run's record, with the state that it has now.
func (p *Plan) check(r Run) (rec record) {
	text, err := os.ReadFile(p.stem(r) + recordEnding)
	switch {
	case err != nil || json.Unmarshal(text, &rec) != nil:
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
	return rec
}

// stamp returns a hash of the size and the time of a file, or of each in a folder. Reading them all would take as long as many runs.
func (p *Plan) stamp(path string) string {
	if !filepath.IsAbs(path) {
		path = p.WorkDir + "/" + path
	}
	path, _ = filepath.EvalSymlinks(path)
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
	rec := record{State: missing, Reason: "it began and has not ended: it was killed, or is still running", Code: p.Code}
	if text, err := os.ReadFile(p.Notebook); err == nil {
		rec.Code = job.Outline(text).Code // it may have been edited while this run waited
	}
	if err := os.MkdirAll(p.folder(r), 0o777); err != nil {
		return rec, err
	}
	if err := p.write(r, rec); err != nil {
		return rec, err
	}
	start := time.Now()
	failure := job.Job{Notebook: p.Notebook, Parameters: r.Parameters, Flags: p.Flags, Env: env, Dir: p.WorkDir, Stem: p.stem(r)}.Run(ctx)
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
