// Package job checks a run of a notebook, and does it in a process of its own, so that no crash can end other runs.
package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel/runner"
)

// The endings of the files that a job writes.
const (
	PageFile     = ".html"
	NotebookFile = ".ipynb"
	ResultsFile  = ".results.json"
	PictureFile  = ".png"
	LogFile      = ".log"
)

// grace is how long an interrupted run has to write its files.
const grace = 20 * time.Second

// A Job is one call of "gopherscope run".
type Job struct {
	Notebook   string
	Parameters []runner.Parameter
	Flags      []string // more for the command, such as --device
	Env        []string // added to this process's
	Dir        string   // the working folder; empty for this process's
	Stem       string   // the absolute path of its files, without their endings
}

// Run replaces the job's files, and returns in one line why the run failed, if it did.
func (j Job) Run(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// A run that is killed writes nothing, and an earlier run's files must not pass for its own.
	for _, ending := range []string{ResultsFile, PageFile, NotebookFile, PictureFile} {
		if err := os.Remove(j.Stem + ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	log, err := os.Create(j.Stem + LogFile)
	if err != nil {
		return err
	}
	defer log.Close()

	args := append([]string{"run", "--output", j.Stem + NotebookFile, "--html", j.Stem + PageFile, "--results", j.Stem + ResultsFile}, j.Flags...)
	for _, p := range j.Parameters {
		args = append(args, "--parameter="+p.Name+"="+p.Value)
	}
	cmd := exec.CommandContext(ctx, program, append(args, "--", j.Notebook)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.Dir, log, log
	cmd.Env = append(cmd.Environ(), j.Env...)
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, grace
	failure := cmd.Run()

	if err := j.savePicture(); err != nil && failure == nil {
		return err
	}
	if failure != nil {
		return j.explain(failure)
	}
	if _, err := os.Stat(j.Stem + ResultsFile); err != nil {
		return errors.New("the run ended without results")
	}
	return nil
}

// explain returns the run's own account of its failure, where it gave one.
func (j Job) explain(failure error) error {
	if results, err := ReadResults(j.Stem); err == nil && results.Error != "" {
		return errors.New(results.Error)
	}
	log, _ := os.ReadFile(j.Stem + LogFile)
	log = bytes.TrimSpace(log)
	if reason, ok := strings.CutPrefix(string(log[bytes.LastIndexByte(log, '\n')+1:]), "gopherscope: "); ok {
		return errors.New(reason)
	}
	return fmt.Errorf("the run ended without results (%w)", failure)
}

func (j Job) savePicture() error {
	text, _ := os.ReadFile(j.Stem + NotebookFile) // a run that was refused has none
	if picture := Outline(text).Picture; picture != nil {
		return atomicfile.WriteFile(j.Stem+PictureFile, picture)
	}
	return nil
}

// ReadResults reads the results of the job that has this stem.
func ReadResults(stem string) (results output.Results, err error) {
	text, err := os.ReadFile(stem + ResultsFile)
	if err != nil {
		return results, err
	}
	return results, json.Unmarshal(text, &results)
}

// CheckDistinct refuses to write a file over the notebook, over a file that a parameter names, or over another that is written.
func CheckDistinct(notebook string, options runner.Options) error {
	type use struct{ role, path string }
	uses := []use{{"the notebook itself", notebook}}
	for _, p := range options.Parameters {
		if filepath.Ext(p.Value) != "" { // other values are unlikely to be paths
			uses = append(uses, use{"parameter " + p.Name, p.Value})
		}
	}
	for _, written := range []use{{"-o", options.Notebook}, {"--html", options.HTML}, {"--results", options.Results}} {
		for _, other := range uses {
			if ledger.Same(written.path, other.path) {
				return fmt.Errorf("%s %s is the same file as %s; choose another", written.role, written.path, other.role)
			}
		}
		uses = append(uses, written)
	}
	return nil
}
