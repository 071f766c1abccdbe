// Package atomicfile replaces a file in one step, so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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

	target := follow(path)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	f, err := os.OpenFile(dir+".gopherscope-"+rand.Text()+".tmp", os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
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

// Commit flushes the content to the disk and puts it in place.
func (f *File) Commit() error {
	if f.done {
		return failure(f.path, os.ErrClosed)
	}
	f.done = true
	if f.direct {
		return failure(f.path, f.File.Close())
	}
	err := f.Sync()
	if closeErr := f.File.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(f.Name(), f.target)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return failure(f.path, err)
}

// Close discards the content and leaves the path as it was. After [File.Commit] it does nothing.
func (f *File) Close() error {
	if f.done {
		return nil
	}
	f.done = true
	err := f.File.Close()
	if !f.direct {
		err = os.Remove(f.Name())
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
