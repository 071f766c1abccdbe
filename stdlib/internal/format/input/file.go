// Package input is what every reader shares: opening and decompressing files, scanning text, and the limits on size.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/ledger"
)

// ErrCutOff reports a file that ends before its content does.
var ErrCutOff = errors.New("the file is cut off")

// A File is an open regular file.
type File struct {
	*os.File
	Size int64
}

// Open opens a regular file. A pipe or a device is refused, since reading it might never end.
// From then on the file is an input, which no command or recipe replaces.
func Open(path string) (*File, error) {
	ledger.Read(path)
	return Glance(path)
}

// Glance opens a file only to see what kind it is.
func Glance(path string) (*File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, Failure(path, err)
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errors.New("it is a folder")
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	default:
		return &File{f, info.Size()}, nil
	}
	f.Close()
	return nil, Failure(path, err)
}

// From returns a reader of the file from offset to its end.
func (f *File) From(offset int64) *io.SectionReader {
	return io.NewSectionReader(f, offset, max(0, f.Size-offset))
}

// Bytes returns n bytes from offset, having checked that the file holds them.
func (f *File) Bytes(offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || offset > f.Size || n > f.Size-offset {
		return nil, ErrCutOff
	}
	b, err := Alloc(n)
	if err != nil {
		return nil, err
	}
	_, err = f.ReadAt(b, offset)
	return b, Cause(err)
}

// Cause restates the end of a file as [ErrCutOff].
func Cause(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return err
}

const readOp = "cannot read"

// Failure returns err as "cannot read PATH: cause", naming the path once. It returns nil for nil.
func Failure(path string, err error) error {
	if err == nil {
		return nil
	}
	//nolint:errorlint // a path error wrapped in more words keeps them
	if e, ok := err.(*fs.PathError); ok && e.Path == path {
		err = e.Err
	}
	return &fs.PathError{Op: readOp, Path: path, Err: Cause(err)}
}

var url = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

// Beside returns the path of the data file that the header at path names. It is always a local file.
func Beside(path, name string) (string, error) {
	if url.MatchString(name) {
		return "", fmt.Errorf("its data file %.80q is a URL, and only local files are read", name)
	}
	dir, _ := filepath.Split(path)
	slashed := strings.ReplaceAll(name, `\`, "/")
	tries := []string{dir + name, dir + slashed, dir + name + ".gz"}
	if filepath.IsAbs(name) {
		tries = []string{name}
	}
	if filepath.IsAbs(name) || strings.Contains(slashed, ":/") {
		tries = append(tries, dir+filepath.Base(slashed)) // written on another machine, then moved with its header
	}
	if found := FirstOf(tries...); found != "" {
		return found, nil
	}
	return "", fmt.Errorf("its data file %.200q is missing", name)
}

// FirstOf returns the first of the paths that exists, or "". Failing that it takes a name in another letter case,
// which is the same name on the systems where many files are made.
func FirstOf(paths ...string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	for _, path := range paths {
		dir, name := filepath.Split(path)
		entries, _ := os.ReadDir(dir + ".")
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) {
				return dir + entry.Name()
			}
		}
	}
	return ""
}

// Ext splits path into its stem and its extension in lower case, leaving a last ".gz" out of both.
func Ext(path string) (stem, ext string) {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		path = path[:len(path)-len(".gz")]
	}
	ext = filepath.Ext(path)
	return strings.TrimSuffix(path, ext), strings.ToLower(ext)
}

// Partner returns the file that has path's stem and the extension ext, in either case and perhaps gzipped, or "".
// If both a plain and a gzipped one exist, it takes the one that is stored as path is.
func Partner(path, ext string) string {
	stem, _ := Ext(path)
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		return FirstOf(stem+ext+".gz", stem+ext)
	}
	return FirstOf(stem+ext, stem+ext+".gz")
}
