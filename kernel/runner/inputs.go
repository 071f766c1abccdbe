package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// inputs are the files that a run has read. They are hashed beside the cells, which need not wait.
type inputs struct {
	ctx   context.Context
	slots chan struct{} // one for each input being hashed

	mu     sync.Mutex
	hashes map[string]string
	ended  bool
	tasks  sync.WaitGroup
}

func newInputs(ctx context.Context) *inputs {
	return &inputs{ctx: ctx, slots: make(chan struct{}, 16), hashes: map[string]string{}}
}

// add starts to hash a file or a folder as it is now. One that cannot be read again, such as a pipe, has an empty hash.
func (in *inputs) add(path string) {
	in.slots <- struct{}{}
	release := func() { <-in.slots }
	in.mu.Lock()
	defer in.mu.Unlock()
	if _, seen := in.hashes[path]; seen || in.ended {
		release()
		return
	}
	in.hashes[path] = ""
	hash := in.open(path)
	in.tasks.Go(func() {
		defer release()
		if sum, err := hash(); err == nil {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.hashes[path] = sum
		}
	})
}

// open holds on to path at once, since a later cell may replace it or change the working folder.
func (in *inputs) open(path string) (hash func() (string, error)) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		dir, err := filepath.Abs(path)
		if err == nil {
			return func() (string, error) { return in.hashFolder(os.DirFS(dir)) }
		}
	} else if err == nil && info.Mode().IsRegular() {
		f, err := os.Open(path)
		if err == nil {
			return func() (string, error) { return in.hashFile(f) }
		}
	}
	return func() (string, error) { return "", fs.ErrInvalid }
}

func (in *inputs) hashFile(f io.ReadCloser) (string, error) {
	defer f.Close()
	defer context.AfterFunc(in.ctx, func() { f.Close() })() // an interrupted run does not wait
	sum := sha256.New()
	_, err := io.Copy(sum, f)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// hashFolder hashes a listing as sha256sum prints it, of the folder's files in order of name.
func (in *inputs) hashFolder(folder fs.FS) (string, error) {
	listing := sha256.New()
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, _ := fs.Stat(folder, name); info == nil || !info.Mode().IsRegular() {
			return in.ctx.Err()
		}
		f, err := folder.Open(name)
		if err != nil {
			return err
		}
		sum, err := in.hashFile(f)
		fmt.Fprintf(listing, "%s  %s\n", sum, name)
		return err
	})
	return fmt.Sprintf("%x", listing.Sum(nil)), err
}

// wait returns the hash of each input.
func (in *inputs) wait() map[string]string {
	in.mu.Lock()
	in.ended = true
	in.mu.Unlock()
	in.tasks.Wait()
	return in.hashes
}
