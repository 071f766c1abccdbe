package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// MatchesArchive reports whether a file that starts with head is a zip archive, as .npz files are.
func MatchesArchive(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// An Archive is an open .npz file.
type Archive struct {
	Names   []string
	file    *input.File
	members map[string]*zip.File
}

// OpenArchive opens a .npz file.
func OpenArchive(path string) (*Archive, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	a := &Archive{file: file, members: map[string]*zip.File{}}
	r, err := zip.NewReader(file, file.Size)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%w or damaged (%w)", input.ErrCutOff, err)
	}
	for _, member := range r.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok && a.members[name] == nil {
			a.Names, a.members[name] = append(a.Names, name), member
		}
	}
	if a.Names == nil {
		file.Close()
		return nil, errors.New("it is a zip archive with no .npy file in it; unpack it first")
	}
	return a, nil
}

// Close closes the file.
func (a *Archive) Close() error { return a.file.Close() }

// Describe returns the header of one of [Archive.Names].
func (a *Archive) Describe(name string) (dense.Header, error) {
	f, r, err := a.open(name)
	if err != nil {
		return dense.Header{}, err
	}
	return f.Header, r.Close()
}

func (a *Archive) open(name string) (*dense.File, io.ReadCloser, error) {
	r, err := a.members[name].Open()
	if err != nil {
		return nil, nil, err
	}
	f, err := readHeader(r)
	if err != nil {
		r.Close()
	}
	return f, r, err
}

// Read reads one of [Archive.Names] into memory.
func (a *Archive) Read(name string) (*dense.File, error) {
	f, r, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	size, _ := f.Size()
	if size/input.DeflateRatio > a.file.Size {
		return nil, fmt.Errorf("%w: its header asks for %s of data", input.ErrCutOff, input.Size(size))
	}
	data, err := input.Alloc(size)
	if err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, input.Cause(err)
	}
	if err := f.Finish(r, size); err != nil {
		return nil, err
	}
	f.SetData(data)
	return f, widen(f)
}
