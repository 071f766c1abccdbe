package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, path, content string, neighbours int) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != content {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, content)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != neighbours+1 {
		t.Errorf("the folder holds %v, want %d entries", entries, neighbours+1)
	}
}

func TestReplacingKeepsPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 255))
	must(t, WriteFile(path, []byte("old")))
	must(t, os.Chmod(path, 0o662))
	must(t, WriteFile(path, []byte("new")))
	expect(t, path, "new", 0)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o662 {
		t.Errorf("mode %v, want 0662", info.Mode())
	}
}

func TestFailureLeavesTheOldContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	must(t, WriteFile(path, []byte("old")))
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		expect(t, path, "old", 1)
		return broken
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
	func() {
		defer func() { _ = recover() }()
		_ = Write(path, func(io.Writer) error { panic(broken) })
	}()
	expect(t, path, "old", 0)
}

func TestLinksAreFollowed(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	must(t, os.Symlink("target", link))
	for _, content := range []string{"through a dangling link", "through a live link"} {
		must(t, WriteFile(link, []byte(content)))
		expect(t, target, content, 1)
	}
}

func TestPipesAreWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	done := make(chan error)
	go func() { done <- WriteFile(path, []byte("piped")) }()
	expect(t, path, "piped", 0)
	must(t, <-done)
}

func TestErrorsNameThePathAndTheCause(t *testing.T) {
	dir := t.TempDir()
	locked := filepath.Join(dir, "locked")
	must(t, os.WriteFile(locked, nil, 0o444))
	for path, cause := range map[string]string{
		dir:                           "is a directory",
		locked:                        "the file is read-only",
		filepath.Join(dir, "no", "a"): "its folder does not exist",
	} {
		want := "cannot write " + path + ": " + cause
		if err := WriteFile(path, nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
