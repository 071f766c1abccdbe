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
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// MatchesArchive reports whether a file that starts with head is a zip archive, as .npz files are.
func MatchesArchive(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// NotNumbers is the class of a member that holds text, records or objects.
const NotNumbers = "not numbers"

// OpenTree opens a .npz file, which the caller closes.
func OpenTree(path string) (*tree.Tree, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := zip.NewReader(file, file.Size)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%w or damaged (%w)", input.ErrCutOff, err)
	}
	var members []*tree.Node
	for _, member := range r.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			members = append(members, &tree.Node{Name: name, Load: func(n *tree.Node) error {
				f, r, err := openMember(member)
				if n.Class = NotNumbers; errors.Is(err, ErrNotNumbers) {
					return nil
				} else if err != nil {
					return err
				}
				n.Class, n.Shape, n.Array = f.StoredType(), f.Shape, func() (*dense.File, error) { return readMember(member, file.Size) }
				return r.Close()
			}})
		}
	}
	if members == nil {
		file.Close()
		return nil, errors.New("it is a zip archive with no .npy file in it; unpack it first")
	}
	return &tree.Tree{Node: tree.Node{Parts: tree.Ready(members)}, Format: "NumPy archive", Size: file.Size, Closer: file}, nil
}

func openMember(member *zip.File) (*dense.File, io.ReadCloser, error) {
	r, err := member.Open()
	if err != nil {
		return nil, nil, err
	}
	f, err := readHeader(r)
	if err != nil {
		r.Close()
	}
	return f, r, err
}

// readMember reads an array of an archive of a size into memory.
func readMember(member *zip.File, stored int64) (*dense.File, error) {
	f, r, err := openMember(member)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	size, _ := f.Size()
	if size/input.DeflateRatio > stored {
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
