// Package standin builds a library that poses as the NVIDIA driver and runs the kernels of cuda/src on the host.
//
// PTX that is written at run time is interpreted. It also poses as NVRTC, and compiles with the host's compiler.
//
// It is a test device for machines without a GPU. It finds wrong arithmetic, writes outside an allocation, reads of
// unwritten memory, missing barriers and missing waits for a stream; and where it poses as several GPUs, the use of one's
// memory or stream on another. It cannot see races between blocks, or speed.
package standin

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/tools/cudagen"
)

//go:embed src
var sources embed.FS

var flags = []string{"-std=c++17", "-O1", "-fPIC", "-ffp-contract=off", "-fno-strict-aliasing", "-w"}

// A unit is C++ to compile, and a hash of all that it includes.
type unit struct{ text, includes string }

// Build returns the path of the library for the .cu files in dir. It compiles, with $CXX or c++, only what is not in
// the user's cache folder.
func Build(dir string) (string, error) {
	files, err := cudagen.Load(dir)
	if err != nil {
		return "", err
	}
	header, _ := sources.ReadFile("src/standin.h")
	var units []unit
	for _, name := range []string{"src/driver.cc", "src/threads.cc", "src/nvrtc.cc", "src/ptx.cc"} {
		text, _ := sources.ReadFile(name)
		units = append(units, unit{text: strings.Replace(string(text), `#include "standin.h"`, "", 1)})
	}
	units = append(units, unit{text: `extern const char standinHeader[] = R"header(` + string(header) + `)header";`})
	for _, f := range files {
		text := f.Entries()
		for _, name := range f.EntryNames() {
			text += "REGISTER(" + name + ")\n"
		}
		units = append(units, unit{text, f.Hash()})
	}

	cache, unlock, err := lockCache()
	if err != nil {
		return "", err
	}
	defer unlock()
	objects, errs := make([]string, len(units)), make([]error, len(units))
	parallel.For(len(units), 1, func(i, _ int) {
		text := strings.Replace(string(header), "#pragma once", "", 1) + units[i].text
		objects[i] = filepath.Join(cache, hash(text, units[i].includes, flags)+".o")
		errs[i] = compile(objects[i], text, "-I", dir, "-c", "-x", "c++", "-")
	})
	if err := errors.Join(errs...); err != nil {
		return "", err
	}
	library := filepath.Join(cache, hash(objects)+".so")
	return library, compile(library, "", append(objects, "-shared", "-pthread", "-ldl")...)
}

func hash(parts ...any) string { return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, parts...))) }

// lockCache keeps the test binaries of several packages from compiling the same thing at once.
func lockCache() (dir string, unlock func(), err error) {
	if dir, err = os.UserCacheDir(); err != nil {
		dir = os.TempDir()
	}
	dir = filepath.Join(dir, "gopherscope", "standin")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return "", nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return "", nil, errors.Join(err, folder.Close())
	}
	return dir, func() { folder.Close() }, nil
}

func compile(target, input string, args ...string) error {
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	cmd := exec.Command(cmp.Or(os.Getenv("CXX"), "c++"), flags...)
	cmd.Args = append(append(cmd.Args, args...), "-o", target+".part")
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the CUDA stand-in: %w\n%s", err, out)
	}
	return os.Rename(target+".part", target)
}
