// Package zarr reads and writes Zarr 2 and 3, and the images of OME-Zarr, by the specifications at zarr.dev and ngff.openmicroscopy.org.
//
// It is written here since no Go module that reads the format could be had.
package zarr

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// The files that describe an array or a group.
const (
	metadata3   = "zarr.json"
	array2      = ".zarray"
	group2      = ".zgroup"
	attributes2 = ".zattrs"
)

// IsMetadata reports whether a file's name is that of one that describes an array or a group.
func IsMetadata(name string) bool {
	return slices.Contains([]string{metadata3, array2, group2, attributes2, ".zmetadata"}, name)
}

// Is reports whether a folder or a zip archive holds an array or a group.
func Is(name string) bool {
	s, err := openStore(name, input.Glance)
	if err != nil {
		return false
	}
	defer s.Close()
	return s.describes("") != ""
}

// A store is a folder or a zip archive, whose files are known by keys with slashes.
type store struct {
	fs.FS
	root    string
	file    func(path string) (*input.File, error) // opens one, as an input or not
	archive *input.File                            // or nil
	entries map[string]*zip.File                   // of an archive, within its one top folder if it has that
}

func openStore(name string, open func(string) (*input.File, error)) (*store, error) {
	root, err := filepath.EvalSymlinks(name)
	if err == nil {
		root, err = filepath.Abs(root) // a cell may change the working folder
	}
	if err != nil {
		return nil, err
	}
	s := &store{FS: os.DirFS(root), root: root, file: open}
	if info, err := os.Stat(root); err != nil || info.IsDir() {
		return s, err
	} else if s.archive, err = open(root); err != nil {
		return nil, err
	}
	r, err := zip.NewReader(s.archive, s.archive.Size)
	if err != nil {
		s.Close()
		return nil, err
	}
	top := ""
	if s.FS = r; s.describes("") == "" && len(r.File) > 0 {
		top, _, _ = strings.Cut(r.File[0].Name, "/")
		if sub, err := fs.Sub(r, top); err == nil {
			s.FS, top = sub, top+"/"
		}
	}
	s.entries = map[string]*zip.File{}
	for _, f := range r.File {
		s.entries[strings.TrimPrefix(f.Name, top)] = f
	}
	return s, nil
}

func (s *store) Close() error {
	if s.archive == nil {
		return nil
	}
	return s.archive.Close()
}

// describes returns the name of the file that makes a folder an array or a group, or "".
func (s *store) describes(folder string) string {
	for _, name := range []string{metadata3, array2, group2} {
		if _, err := fs.Stat(s, path.Join(folder, name)); err == nil {
			return name
		}
	}
	return ""
}

// open returns a file's content and what to close after it, or nil if there is no such file.
func (s *store) open(key string) (*io.SectionReader, io.Closer, error) {
	if s.archive == nil {
		f, err := s.file(filepath.Join(s.root, key))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
		return f.From(0), f, nil
	}
	entry := s.entries[key]
	if entry == nil {
		return nil, nil, nil
	} else if entry.Method == zip.Store {
		offset, err := entry.DataOffset()
		return io.NewSectionReader(s.archive, offset, int64(entry.CompressedSize64)), io.NopCloser(nil), err
	}
	r, err := entry.Open()
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	data, err := input.ReadN(r, int64(entry.UncompressedSize64))
	if err == nil {
		err = input.Finish(r)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), io.NopCloser(nil), err
}

// holds reports whether the files below a folder have so many bytes.
func (s *store) holds(folder string, n int64) bool {
	if s.archive != nil {
		return s.archive.Size >= n
	}
	_ = fs.WalkDir(s, path.Clean(folder), func(name string, _ fs.DirEntry, _ error) error { // what cannot be read holds nothing
		if info, err := fs.Stat(s, name); err == nil && !info.IsDir() {
			n -= max(info.Size(), 512) // a tiny file stands for a large, flat chunk
		}
		if n <= 0 {
			return fs.SkipAll
		}
		return nil
	})
	return n <= 0
}

// watch returns a function that fails once a file has been replaced, after which chunks would come from another array.
func (s *store) watch(key string) func() error {
	name := filepath.Join(s.root, key)
	before, err := os.Stat(name)
	if s.archive != nil || err != nil {
		return nil
	}
	return func() error {
		if now, err := os.Stat(name); err != nil || !os.SameFile(before, now) || !before.ModTime().Equal(now.ModTime()) {
			return errors.New("it has been replaced or removed since it was opened")
		}
		return nil
	}
}
