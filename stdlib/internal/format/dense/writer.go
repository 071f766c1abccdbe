package dense

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Layout is how a format stores an array as a header followed by its values, little-endian and row-major.
type Layout struct {
	Head               []byte
	DataPath           string // where the values go, if not after the header
	GzipHead, GzipData bool
	HeadPath           string // where the header goes, if not in the path that the user named
	Warnings           []string

	// Rework is what the values pass through first. If there is any, they are all held in memory.
	Rework []func([]byte) []byte
}

// A Writer writes an array's values in order. Nothing is replaced before [Writer.Commit].
type Writer struct {
	path       string
	head, data *sink // data is head where one file holds both
	left       int64
	rework     []func([]byte) []byte
	held       []byte
}

type sink struct {
	file   *atomicfile.File
	buffer *bufio.Writer
	zip    *gzip.Writer
	io.Writer
}

func newSink(path string) (*sink, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	s := &sink{file: file, buffer: bufio.NewWriterSize(file, 1<<16)}
	s.Writer = s.buffer
	return s, nil
}

func (s *sink) compress(wanted bool) {
	if wanted && s.zip == nil {
		s.zip = gzip.NewWriter(s.buffer)
		s.Writer = s.zip
	}
}

func (s *sink) flush() error {
	if s.zip != nil {
		if err := s.zip.Close(); err != nil {
			return err
		}
	}
	return s.buffer.Flush()
}

// Create starts to write size bytes of values to path. The caller defers [Writer.Close].
func Create(path string, layout Layout, size int64) (_ *Writer, err error) {
	w := &Writer{path: path, left: size, rework: layout.Rework}
	if w.rework != nil {
		if err := input.Check(2 * size); err != nil {
			return nil, WriteFailure(path, fmt.Errorf("this format needs its values in another order, and %w; NRRD does not", err))
		}
		w.held = make([]byte, 0, size)
	}
	if layout.HeadPath == "" {
		layout.HeadPath = path
	}
	if w.head, err = newSink(layout.HeadPath); err != nil {
		return nil, err
	}
	w.data = w.head
	w.head.compress(layout.GzipHead)
	if _, err = w.head.Write(layout.Head); err == nil && layout.DataPath != "" {
		w.data, err = newSink(layout.DataPath)
	}
	if err != nil {
		w.head.file.Close()
		return nil, err
	}
	w.data.compress(layout.GzipData)
	return w, nil
}

// Write appends values.
func (w *Writer) Write(data []byte) (int, error) {
	if int64(len(data)) > w.left {
		return 0, WriteFailure(w.path, errors.New("there is more data than its shape holds"))
	}
	if w.rework != nil {
		w.held, w.left = append(w.held, data...), w.left-int64(len(data))
		return len(data), nil
	}
	n, err := w.data.Write(data)
	w.left -= int64(n)
	return n, WriteFailure(w.path, err)
}

// Commit puts the finished file in place. A header follows its data file, once both are complete.
func (w *Writer) Commit() error {
	if w.left > 0 {
		return WriteFailure(w.path, fmt.Errorf("%d bytes of its data are still missing", w.left))
	}
	for _, change := range w.rework {
		w.held = change(w.held)
	}
	_, err := w.data.Write(w.held)
	if w.rework, w.held = nil, nil; err != nil {
		return WriteFailure(w.path, err)
	} else if err := w.data.flush(); err != nil {
		return WriteFailure(w.path, err)
	} else if w.data == w.head {
		return w.head.file.Commit()
	} else if err := w.head.flush(); err != nil {
		return WriteFailure(w.path, err)
	}
	return atomicfile.CommitAll(w.data.file, w.head.file)
}

// Close discards what has not been committed.
func (w *Writer) Close() error { return errors.Join(w.data.file.Close(), w.head.file.Close()) }

// WriteFailure returns err as "cannot write PATH: cause". It returns nil for nil.
func WriteFailure(path string, err error) error {
	if err == nil {
		return nil
	}
	//nolint:errorlint // a path error wrapped in more words keeps them
	if e, ok := err.(*fs.PathError); ok {
		err = e.Err
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}
