package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/internal/ledger"
)

// A Folder is the next content of a path that is a folder of files which belong together. It is hidden until [Folder.Commit].
type Folder struct {
	path, target, name string // as given, with links followed, and while it is hidden
	mayLose            func(dir string) error
	replaces, done     bool
}

// CreateFolder starts to replace path, as [Create] does. If a folder is there, mayLose says why it must stay, or nil.
func CreateFolder(path string, mayLose func(dir string) error) (*Folder, error) {
	f := &Folder{path: path, target: ledger.Place(path), mayLose: mayLose}
	old, err := f.check()
	if err != nil {
		return nil, err
	}
	f.name, f.replaces = filepath.Join(filepath.Dir(f.target), hiddenName()), old != nil
	hidden.Lock()
	defer hidden.Unlock()
	if err := os.Mkdir(f.name, 0o777); errors.Is(err, fs.ErrNotExist) {
		return nil, failure(path, errors.New("its folder does not exist"))
	} else if err != nil {
		return nil, failure(path, err)
	} else if old != nil {
		_ = os.Chmod(f.name, old.Mode()) // some file systems have no permissions
	}
	hidden.names[f.name] = true
	return f, nil
}

func hiddenName() string { return ".gopherscope-" + rand.Text() + ".tmp" }

// check returns what is at the target, if that may be replaced.
func (f *Folder) check() (fs.FileInfo, error) {
	old, err := os.Stat(f.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case err != nil:
	case !old.IsDir():
		err = errors.New("it is a file, and a folder is to be written")
	case old.Mode().Perm()&0o222 == 0:
		err = errors.New("the folder is read-only")
	default:
		err = f.mayLose(f.target)
	}
	return old, failure(f.path, cmp.Or(err, ledger.Check(f.target)))
}

// WriteFile adds a file, whose name may have slashes. Many goroutines may call it at once.
func (f *Folder) WriteFile(name string, data []byte) error {
	file, err := f.create(filepath.Join(f.name, name))
	if err != nil {
		return failure(f.path, err)
	}
	if _, err = file.Write(data); err == nil && f.replaces { // only then could a crash lose anything
		err = file.Sync()
	}
	return failure(f.path, cmp.Or(err, file.Close()))
}

func (f *Folder) create(path string) (*os.File, error) {
	hidden.RLock()
	defer hidden.RUnlock()
	if f.done {
		return nil, os.ErrClosed
	} else if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.Create(path)
}

// Commit puts the folder in place, and then removes the old one.
func (f *Folder) Commit() error {
	defer f.Close()
	if f.done {
		return failure(f.path, os.ErrClosed)
	} else if _, err := f.check(); err != nil {
		return err
	} else if err := f.swap(); err != nil {
		return failure(f.path, err)
	}
	ledger.Wrote(f.target)
	return nil
}

// swap leaves the old folder, if there is one, under the hidden name.
func (f *Folder) swap() error {
	hidden.Lock()
	defer hidden.Unlock()
	defer lockFolderOf(f.target)()
	if _, err := os.Stat(f.target); err != nil {
		return os.Rename(f.name, f.target)
	} else if exchange(f.name, f.target) == nil {
		return nil
	}
	// Some file systems, such as NFS, need two steps.
	aside := filepath.Join(filepath.Dir(f.target), hiddenName())
	if err := os.Rename(f.target, aside); err != nil {
		return err
	} else if err := os.Rename(f.name, f.target); err != nil {
		return errors.Join(err, os.Rename(aside, f.target))
	}
	return os.Rename(aside, f.name)
}

// Close discards the content and leaves the path as it was. After [Folder.Commit] it does nothing.
func (f *Folder) Close() error {
	if f.done {
		return nil
	}
	f.done = true
	return failure(f.path, removeHidden(f.name))
}
