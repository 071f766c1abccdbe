package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// hidden is the files and folders that are being written.
var hidden = struct {
	sync.RWMutex
	names map[string]bool
}{names: map[string]bool{}}

func openHidden(name string, mode os.FileMode) (*os.File, error) {
	hidden.Lock()
	defer hidden.Unlock()
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		hidden.names[name] = true
	}
	return f, err
}

func removeHidden(name string) error {
	hidden.Lock()
	defer hidden.Unlock()
	delete(hidden.names, name)
	return os.RemoveAll(name)
}

// Abandon removes all unfinished files. It is for a process that is about to end: every writer waits for ever afterwards.
func Abandon() {
	hidden.Lock()
	for name := range hidden.names {
		_ = os.RemoveAll(name) // nothing more can be done
	}
}

// lockFolderOf waits until no other process is putting files in place beside path. Where there are no locks it does not wait.
// The lock is a file of its own, since NFS cannot lock a folder.
func lockFolderOf(path string) (unlock func()) {
	dir, _ := filepath.Split(path)
	name := dir + ".gopherscope-lock.tmp"
	for {
		f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return func() {}
		}
		err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
		held, _ := f.Stat()
		// Whoever held it before has removed it, and another may have made it anew.
		if named, _ := os.Stat(name); errors.Is(err, syscall.EINTR) || err == nil && !os.SameFile(held, named) {
			f.Close()
			continue
		}
		return func() {
			_ = os.Remove(name) // one that stays does no harm
			f.Close()
		}
	}
}
