// Command generate rewrites the PTX and the launchers in cuda/launch from the .cu files in cuda/src. It runs in cuda.
// It compiles only the files whose PTX is stale, with the nvcc that scripts/tools installs.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gopherscope/gopherscope/tools/cudagen"
)

func main() {
	log.SetFlags(0)
	files, err := cudagen.Load("src")
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range files {
		if err := generate(f); err != nil {
			log.Fatalf("%s.cu: %v", f.Name, err)
		}
	}
}

func generate(f *cudagen.File) error {
	launchers, err := f.Launchers()
	if err != nil {
		return err
	}
	if err := os.WriteFile("launch/"+f.Name+"_gen.go", launchers, 0o644); err != nil {
		return err
	}
	if old, _ := os.ReadFile("launch/" + f.Name + ".ptx"); bytes.HasPrefix(old, []byte(f.Stamp())) {
		return nil
	}
	ptx, err := compile(f)
	if err != nil {
		return err
	}
	return os.WriteFile("launch/"+f.Name+".ptx", append([]byte(f.Stamp()), ptx...), 0o644)
}

func compile(f *cudagen.File) ([]byte, error) {
	bin, err := output("../scripts/tools", "nvcc")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "cudagen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	source, ptx := filepath.Join(dir, "entries.cu"), filepath.Join(dir, "entries.ptx")
	if err := os.WriteFile(source, []byte(f.Entries()), 0o600); err != nil {
		return nil, err
	}
	if _, err := output(filepath.Join(bin, "nvcc"), append(f.NVCCFlags(), "-Isrc", "-o", ptx, source)...); err != nil {
		return nil, err
	}
	return os.ReadFile(ptx)
}

func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", filepath.Base(program), err)
	}
	return strings.TrimSpace(string(out)), nil
}
