package main

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// The Go library's tables are left out: its doc text changes with the toolchain and the system.
func TestTablesAreFresh(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	groups := map[string]group{"go generate ./symbols": own}
	if runtime.GOARCH == "amd64" {
		groups["cd symbols && go run ../tools/symbolgen -all"] = gonum
	}
	for command, g := range groups {
		folder, err := g.in(filepath.Join("..", "..", "symbols", "internal"))
		if err != nil {
			t.Fatal(err)
		}
		if stale := folder.Stale(); len(stale) > 0 {
			t.Errorf("out of date: %v; run %s", stale, command)
		}
	}
}
