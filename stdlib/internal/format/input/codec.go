package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/ulikunitz/xz"
)

// A Codec is a way of compressing a stream.
type Codec int

// The codecs.
const (
	Plain Codec = iota
	Gzip
	Zlib
	Deflate
	Bzip2
	XZ
)

// Sniff returns [Gzip] if that is what the file holds at offset, else otherwise.
func (f *File) Sniff(offset int64, otherwise Codec) Codec {
	if head, err := f.Bytes(offset, 3); err == nil && bytes.Equal(head, []byte{0x1f, 0x8b, 8}) {
		return Gzip
	}
	return otherwise
}

// Decode returns a reader of what r holds compressed.
func Decode(r io.Reader, codec Codec) (decoded io.Reader, err error) {
	if codec == Plain {
		return r, nil
	}
	if _, ok := r.(io.ByteReader); !ok {
		r = bufio.NewReaderSize(r, 1<<16)
	}
	switch codec {
	case Gzip:
		decoded, err = gzip.NewReader(r)
	case Zlib:
		decoded, err = zlib.NewReader(r)
	case Deflate:
		decoded = flate.NewReader(r)
	case XZ:
		const dictionary = 64 << 20 // that of the highest preset
		decoded, err = xz.ReaderConfig{DictCap: dictionary, SingleStream: true}.NewReader(r)
	default:
		decoded = bzip2.NewReader(r)
	}
	if err != nil {
		return nil, damaged(err)
	}
	return decoder{decoded}, nil
}

type decoder struct{ io.Reader }

func (d decoder) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if errors.Is(err, gzip.ErrHeader) {
		err = io.EOF // padding after the last member, which gzip itself ignores
	} else if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	if err = Cause(err); errors.Is(err, ErrCutOff) || errors.As(err, new(*fs.PathError)) {
		return err
	}
	return fmt.Errorf("its compressed data is damaged (%w)", err)
}

// Finish reads a decoded stream to its end, which is where its checksum is tested.
func Finish(r io.Reader) error {
	_, err := Rest(r)
	return err
}

// Rest is [Finish] that also counts the bytes that were left.
func Rest(r io.Reader) (int64, error) {
	const spare = 16 << 20
	n, err := io.Copy(io.Discard, io.LimitReader(r, spare))
	if n == spare {
		return n, errors.New("its compressed data runs far past the size in its header: the header is wrong, or it is a compression bomb")
	}
	return n, Cause(err)
}

// Expand returns the n bytes that packed holds compressed.
func Expand(packed []byte, codec Codec, n int64) ([]byte, error) {
	r, err := Decode(bytes.NewReader(packed), codec)
	if err != nil {
		return nil, err
	}
	b, err := ReadN(r, n)
	if err != nil {
		return nil, err
	}
	return b, Finish(r)
}

// Head returns the first n bytes of a file, or all of a shorter one, and its codec: a gzipped file is decoded.
func Head(path string, n int) ([]byte, Codec, error) {
	f, err := Glance(path)
	if err != nil {
		return nil, Plain, err
	}
	defer f.Close()
	codec := f.Sniff(0, Plain)
	r, err := Decode(f.From(0), codec)
	if err != nil {
		return nil, codec, err
	}
	head, err := io.ReadAll(io.LimitReader(r, int64(n)))
	return head, codec, err
}

// DecodeAll is [Decode] for a stream that declares no size. Its reader stops at a compression bomb, once that has given
// more than the expected bytes.
func DecodeAll(r io.Reader, codec Codec, expected int64) (io.Reader, error) {
	stored := &counter{r: r}
	decoded, err := Decode(stored, codec)
	return &guard{counter{r: decoded}, stored, expected + textBombSize}, err
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

type guard struct {
	counter
	stored   *counter
	harmless int64
}

func (g *guard) Read(p []byte) (int, error) {
	if err := checkText(g.n, g.stored.n, g.harmless); err != nil {
		return 0, err
	}
	return g.counter.Read(p)
}

// UnpackBits fills dst from the runs of PackBits, which TIFF and DICOM use.
func UnpackBits(dst, src []byte) error {
	for len(dst) > 0 {
		if len(src) < 2 {
			return ErrCutOff
		}
		switch code := int(int8(src[0])); {
		case code >= 0:
			n := min(code+1, len(src)-1)
			dst, src = dst[copy(dst, src[1:1+n]):], src[1+n:]
		case code > -128:
			n := min(1-code, len(dst))
			for i := range n {
				dst[i] = src[1]
			}
			dst, src = dst[n:], src[2:]
		default:
			src = src[1:]
		}
	}
	return nil
}
