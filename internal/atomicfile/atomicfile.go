// Package atomicfile replaces a file in one step, so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/ledger"
)

// A File is the next content of a path. It is a hidden file beside that path until [File.Commit].
type File struct {
	*os.File
	path, target string // as given, and with links followed
	direct       bool   // the target is a device or a pipe, which cannot be replaced
	done         bool
}

// Create starts to replace path. The caller defers [File.Close] and calls [File.Commit] once all is written.
//
// A symbolic link is followed and stays a link, an existing file keeps its permissions, and a read-only file is refused.
// So is one that package ledger forbids.
// A device or a pipe, such as /dev/stdout, is written in place.
func Create(path string) (*File, error) {
	old, err := os.Stat(path)
	switch {
	case path == "":
		return nil, errors.New("cannot write a file with an empty name")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, failure(path, err)
	case old.IsDir():
		return nil, failure(path, syscall.EISDIR)
	case !old.Mode().IsRegular():
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, failure(path, err)
		}
		return &File{File: f, path: path, direct: true}, nil
	case old.Mode().Perm()&0o222 == 0:
		return nil, failure(path, errors.New("the file is read-only"))
	}
	if err := ledger.Check(path); err != nil {
		return nil, err
	}

	target := follow(path)
	if !filepath.IsAbs(target) { // a cell may change the working folder before the file is done
		dir, err := os.Getwd()
		if err != nil {
			return nil, failure(path, err)
		}
		target = dir + "/" + target
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	f, err := openHidden(dir+hiddenName(), mode)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, failure(path, errors.New("its folder does not exist"))
	} else if err != nil {
		return nil, failure(path, err)
	}
	if old != nil {
		// Some file systems have no owners or permissions, which is no reason to fail.
		if stat, ok := old.Sys().(*syscall.Stat_t); ok {
			_ = f.Chown(-1, int(stat.Gid))
		}
		_ = f.Chmod(mode)
	}
	return &File{File: f, path: path, target: target}, nil
}

// follow resolves links in the last element of path, even one whose target does not exist yet.
// Paths are not cleaned, since ".." after a linked folder is not a lexical matter.
func follow(path string) string {
	const mostLinks = 255
	for range mostLinks {
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			dir, _ := filepath.Split(path)
			link = dir + link
		}
		path = link
	}
	return path
}

// IsStream reports whether path can be written only once, as a pipe or /dev/stdout.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}

// Try returns the error for which [Create] would refuse path, and changes nothing. It does not open a stream.
func Try(path string) error {
	if IsStream(path) {
		return nil
	}
	f, err := Create(path)
	if err != nil {
		return err
	}
	return f.Close()
}

// Commit flushes the content to the disk and puts it in place.
func (f *File) Commit() error { return CommitAll(f) }

// CommitAll puts files that belong together in place, in order, once all are on the disk.
// Neither a signal nor another writer of the same files comes between them.
func CommitAll(files ...*File) error {
	var moves []*File
	for _, f := range files {
		defer f.Close()
		if err := f.finish(); err != nil {
			return err
		} else if !f.direct {
			moves = append(moves, f)
		}
	}
	hidden.Lock()
	defer hidden.Unlock()
	if len(moves) > 1 {
		defer lockFolderOf(moves[0].target)()
	}
	for _, f := range moves {
		if err := os.Rename(f.Name(), f.target); err != nil {
			return failure(f.path, err)
		}
		f.done = true
		delete(hidden.names, f.Name())
		ledger.Wrote(f.target)
	}
	return nil
}

// finish closes a file that is complete. It asks the ledger again, since the old file may have been read meanwhile.
func (f *File) finish() error {
	if f.done {
		return failure(f.path, os.ErrClosed)
	} else if f.direct {
		f.done = true
		return failure(f.path, f.File.Close())
	}
	return failure(f.path, cmp.Or(f.Sync(), f.File.Close(), ledger.Check(f.target)))
}

// Close discards the content and leaves the path as it was. After [File.Commit] it does nothing.
func (f *File) Close() error {
	if f.done {
		return nil
	}
	f.done = true
	err := f.File.Close()
	if !f.direct {
		err = removeHidden(f.Name())
	}
	return failure(f.path, err)
}

// Write replaces path with what fill writes, which is buffered. If fill fails or panics, path is left as it was.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	w := bufio.NewWriterSize(f, 1<<16)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == f.Name() {
		return failure(path, err)
	} else if err != nil {
		return err
	}
	return f.Commit()
}

// WriteFile replaces path with data.
func WriteFile(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// failure names the user's path in place of the hidden file's.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	} else if linkErr := (*os.LinkError)(nil); errors.As(err, &linkErr) {
		err = linkErr.Err
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}
