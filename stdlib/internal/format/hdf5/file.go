// Package hdf5 reads HDF5 files, and writes plain ones, by version 3 of The HDF Group's specification of the format.
//
// It is written here since the library is C, which the binary does without, and no Go module that reads the format could be had.
// Inside the package a damaged file is a panic, which each exported function makes its error.
package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

const signature = "\x89HDF\r\n\x1a\n"

// nowhere is the address of what has not been stored, and the length of an axis without a limit.
const nowhere = -1

// A File is an open HDF5 file. Only its datasets' bodies may be used from several goroutines.
type File struct {
	*input.File
	Root *Object

	path             string
	base             int64 // of all addresses: the size of the user block
	offsets, lengths int   // the bytes in each
	extension        int   // the address of the superblock's
	spent            int64 // on metadata, all of which is kept
	objects          map[int]*Object
	collections      map[int]map[int][]byte
	heaps            map[int]*fractalHeap
	family           map[string]*File // the files that links have led to, and this one
}

type failure struct{ error }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// need fails unless the named structure is sound.
func need(sound bool, what string) {
	if !sound {
		check(fmt.Errorf("its HDF5 structure is damaged, in %s", what))
	}
}

func catch(err *error) {
	if r := recover(); r != nil {
		f, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = f.error
	}
}

// Matches reports whether a file that starts with head is HDF5 with no user block, or a short one.
func Matches(head []byte) bool {
	for at := 0; at < len(head); at = max(2*at, 512) {
		if bytes.HasPrefix(head[at:], []byte(signature)) {
			return true
		}
	}
	return false
}

// Is reports whether the file at path is HDF5, after a user block of any size.
func Is(path string) bool {
	f, err := input.Glance(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return findSuperblock(f) >= 0
}

func findSuperblock(f *input.File) int64 {
	for at := int64(0); at < f.Size; at = max(2*at, 512) {
		if b, _ := f.Bytes(at, int64(len(signature))); string(b) == signature {
			return at
		}
	}
	return -1
}

// Open opens a file, which the caller closes.
func Open(path string) (*File, error) { return open(path, map[string]*File{}) }

func open(path string, family map[string]*File) (_ *File, err error) {
	place, _ := filepath.EvalSymlinks(path) // opening it gives the error
	if f := family[place]; f != nil {
		return f, nil
	}
	f := &File{path: path, family: family, objects: map[int]*Object{}, collections: map[int]map[int][]byte{}, heaps: map[int]*fractalHeap{}}
	if f.File, err = input.Open(path); err != nil {
		return nil, err
	} else if err := f.readSuperblock(); err != nil {
		f.File.Close()
		return nil, err
	}
	family[place] = f
	return f, nil
}

// Close closes the file, and those that its links have led to.
func (f *File) Close() (err error) {
	for _, member := range f.family {
		err = errors.Join(err, member.File.Close())
	}
	return err
}

func (f *File) others() (paths []string) {
	for _, member := range f.family {
		if member != f {
			paths = append(paths, member.path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (f *File) readSuperblock() (err error) {
	defer catch(&err)
	if f.base = findSuperblock(f.File); f.base < 0 {
		return errors.New("it is not an HDF5 file, or is cut off")
	}
	c := f.read(0, 24, "the superblock")
	version, start, fields := c.data[8], 12, 4
	if f.offsets, f.lengths = int(c.data[9]), int(c.data[10]); version < 2 {
		f.offsets, f.lengths, start, fields = int(c.data[13]), int(c.data[14]), 24+4*int(version), 6
	} else if version > 3 {
		return fmt.Errorf("its HDF5 superblock has the version %d, which is not known", version)
	}
	for _, n := range []int{f.offsets, f.lengths} {
		need(n == 2 || n == 4 || n == 8, c.what)
	}
	if c = f.read(0, start+fields*f.offsets+4, c.what); version >= 2 {
		c.verify()
	}
	c.skip(start)
	base, extension, end := c.address(), c.address(), c.address()
	if int64(end-base) > f.Size-f.base {
		return input.ErrCutOff
	}
	if f.extension = extension; version < 2 {
		f.extension = nowhere
		c.skip(f.offsets + f.lengths)
	}
	f.Root = f.object(c.address())
	return nil
}

// read returns a cursor over metadata. All of that is read once, so a file that asks for far more than it holds loops.
func (f *File) read(address, n int, what string) *cursor {
	need(address >= 0 && n >= 0 && int64(n) <= f.Size, what)
	before := f.spent
	f.spent += int64(n)
	need(f.spent < 8*f.Size+1<<16, what+", which loops")
	if before>>22 != f.spent>>22 {
		check(input.Check(4 * f.spent))
	}
	data, err := f.Bytes(f.base+int64(address), int64(n))
	need(!errors.Is(err, input.ErrCutOff), what)
	check(err)
	return f.over(data, what)
}

// block is read for a structure that starts with a mark. The cursor is after that.
func (f *File) block(address, n int, mark, what string) *cursor {
	c := f.read(address, n, what)
	need(string(c.bytes(len(mark))) == mark, what)
	return c
}

func (f *File) over(data []byte, what string) *cursor { return &cursor{f: f, data: data, what: what} }

// A cursor reads the fields of a structure.
type cursor struct {
	f    *File
	data []byte
	at   int
	what string
}

func (c *cursor) left() int { return len(c.data) - c.at }

func (c *cursor) bytes(n int) []byte {
	need(n >= 0 && n <= c.left(), c.what)
	c.at += n
	return c.data[c.at-n : c.at : c.at]
}

func (c *cursor) skip(n int) *cursor {
	c.bytes(n)
	return c
}

// number reads one of n bytes. What is too large to be true comes out as large as can be added to safely.
func (c *cursor) number(n int) int {
	var word [8]byte
	copy(word[:], c.bytes(n))
	return int(min(binary.LittleEndian.Uint64(word[:]), math.MaxInt64>>4))
}

func (c *cursor) orNowhere(n int) int {
	if x := c.number(n); bytes.Count(c.data[c.at-n:c.at], []byte{0xff}) < n {
		return x
	}
	return nowhere
}

func (c *cursor) address() int { return c.orNowhere(c.f.offsets) }
func (c *cursor) length() int  { return c.number(c.f.lengths) }

// name reads text up to a zero, padded to a multiple of so many bytes.
func (c *cursor) name(multiple int) string {
	n := bytes.IndexByte(c.data[c.at:], 0)
	need(n >= 0, c.what)
	return string(c.bytes(padded(n+1, multiple))[:n])
}

func padded(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// bytesFor returns the bytes in a field that holds numbers up to n.
func bytesFor(n int) int { return max(bits.Len(uint(n))+7, 8) / 8 }

// verify tests and removes the checksum that ends a structure.
func (c *cursor) verify() *cursor {
	n := len(c.data) - 4
	need(n >= c.at && (checksum(c.data[:n]) == binary.LittleEndian.Uint32(c.data[n:]) || trusting), c.what+", whose checksum is wrong")
	c.data = c.data[:n]
	return c
}

// trusting lets the fuzzer reach what lies behind checksums.
var trusting bool

// checksum is Bob Jenkins's lookup3.
func checksum(data []byte) uint32 {
	start := 0xdeadbeef + uint32(len(data))
	s := [3]uint32{start, start, start}
	for len(data) > 0 {
		var words [12]byte
		data = data[copy(words[:], data):]
		for k := range s {
			s[k] += binary.LittleEndian.Uint32(words[4*k:])
		}
		if len(data) > 0 {
			for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
				a, b, c := &s[i%3], &s[(i+1)%3], &s[(i+2)%3]
				*a = (*a - *c) ^ bits.RotateLeft32(*c, turn)
				*c += *b
			}
			continue
		}
		for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
			a, b := &s[(i+2)%3], s[(i+1)%3]
			*a = (*a ^ b) - bits.RotateLeft32(b, turn)
		}
	}
	return s[2]
}
