// Package ledger holds the rule that no command or recipe replaces a file that it reads.
//
// Every reader tells [Read] of each file whose content it uses, and every writer asks [Check] before it replaces one.
// Files are known by what they are and not by their names, so links and other spellings make no difference.
package ledger

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// An identity tells a file from all others. The size and the time tell it from a later one that is given the same inode.
type identity struct {
	device, inode uint64
	size, time    int64
}

func identify(path string) (id identity, ok bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return id, false
	}
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino, info.Size(), info.ModTime().UnixNano()}, true //nolint:unconvert // Dev is narrower on macOS
}

// A Ledger is the inputs of one piece of work. What the work wrote itself is no input, even if it reads it back.
type Ledger struct {
	permit func(path string) error // if set, it has the last word

	mu    sync.Mutex
	names map[identity]string // as the file was read; empty for one that the work wrote
}

// Of returns a ledger of the given inputs. Those that are not files are passed over.
func Of(paths ...string) *Ledger {
	l := new(Ledger)
	for _, path := range paths {
		l.note(path, path)
	}
	return l
}

func (l *Ledger) note(path, name string) {
	id, ok := identify(path)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.names == nil {
		l.names = map[identity]string{}
	}
	if _, known := l.names[id]; ok && !known {
		l.names[id] = name
	}
}

// Check returns an error if writing path would replace one of the ledger's inputs, which for a folder is any file in it.
func (l *Ledger) Check(path string) error {
	name := ""
	eachFile(path, func(file string) {
		id, _ := identify(file)
		l.mu.Lock()
		defer l.mu.Unlock()
		name = cmp.Or(name, l.names[id])
	})
	var err error
	if name != "" {
		err = fmt.Errorf("that would replace %s, which is an input; choose another name", name)
	} else if l.permit != nil {
		err = l.permit(path)
	}
	if err != nil {
		return &fs.PathError{Op: "cannot write", Path: path, Err: err}
	}
	return nil
}

// eachFile visits path, or the files below it if it is a folder.
func eachFile(path string, visit func(file string)) {
	_ = filepath.WalkDir(path, func(file string, _ fs.DirEntry, _ error) error { // what cannot be listed was not read
		visit(file)
		return nil
	})
}

// A watcher is a ledger that follows the whole process.
type watcher struct {
	*Ledger
	reads, guards bool
}

var (
	changing sync.Mutex
	watchers atomic.Pointer[[]watcher]
)

func current() []watcher {
	if list := watchers.Load(); list != nil {
		return *list
	}
	return nil
}

func start(w watcher) (stop func()) {
	changing.Lock()
	defer changing.Unlock()
	watchers.Store(new(append(slices.Clone(current()), w)))
	return func() {
		changing.Lock()
		defer changing.Unlock()
		watchers.Store(new(slices.DeleteFunc(slices.Clone(current()), func(other watcher) bool { return other == w })))
	}
}

// Watch enters in l all that the process reads, until stop is called. It hinders no writer.
func (l *Ledger) Watch() (stop func()) { return start(watcher{l, true, false}) }

// Guard is [Ledger.Watch] that also makes every writer of the process obey l.
func (l *Ledger) Guard() (stop func()) { return start(watcher{l, true, true}) }

// Require makes every writer of the process ask permit first, until stop is called.
func Require(permit func(path string) error) (stop func()) {
	return start(watcher{&Ledger{permit: permit}, false, true})
}

// Read notes that the process uses the content of a file.
func Read(path string) { tell(path, path) }

// Wrote notes that the process has made a file, or a folder of files.
func Wrote(path string) {
	if len(current()) > 0 {
		eachFile(path, func(file string) { tell(file, "") })
	}
}

func tell(path, name string) {
	for _, w := range current() {
		if w.reads {
			w.note(path, name)
		}
	}
}

// Check returns an error if a ledger that guards the process forbids it to write path.
func Check(path string) error {
	for _, w := range slices.Backward(current()) {
		if !w.guards {
			continue
		}
		if err := w.Check(path); err != nil {
			return err
		}
	}
	return nil
}

// Place returns the one absolute name of the file or folder at path, which need not exist yet.
func Place(path string) string {
	if !filepath.IsAbs(path) {
		dir, _ := os.Getwd() // without it the name stays as good as it was
		path = dir + "/" + path
	}
	// The path is not cleaned first, since ".." after a link is not a lexical matter.
	rest := ""
	for range 1 << 10 { // links may form a loop
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		}
		dir, name := filepath.Split(path)
		if link, err := os.Readlink(path); err != nil {
			path, rest = dir[:max(len(dir)-1, 1)], filepath.Join(name, rest)
		} else if path = link; !filepath.IsAbs(link) {
			path = dir + link
		}
	}
	return filepath.Join(path, rest)
}

// Same reports whether writing one path would replace the other. Neither need exist yet. Pipes and devices may be shared.
func Same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(first, second) && (first.Mode().IsRegular() || first.IsDir())
	}
	return Place(a) == Place(b)
}
