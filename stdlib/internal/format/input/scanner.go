package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// LongestLine is the most bytes in a line or a word of text.
const LongestLine = 16 << 20

// A Scanner reads text, which may be mixed with binary data, by lines or by words.
// Lines end in LF, CRLF or CR. After the first error every method returns zeros, so that callers check [Scanner.Err]
// once per loop.
type Scanner struct {
	r        io.Reader
	file     *File
	buf      []byte // what has been read but not scanned
	room     []byte
	read     int64
	line, at int // the lines passed, and the line of the last item
	ended    bool
	fields   [][]byte
	err      error
}

// NewScanner returns a scanner of r.
func NewScanner(r io.Reader) *Scanner { return &Scanner{r: r} }

// ScanBytes opens a file to scan it just as it is stored.
func ScanBytes(path string) (*Scanner, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	return &Scanner{r: f, file: f}, nil
}

// Scan opens a text file, which may be gzipped, and may start with the byte-order mark of UTF-8 or UTF-16.
func Scan(path string) (*Scanner, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	r, err := DecodeAll(f.From(0), f.Sniff(0, Plain), 0)
	if err != nil {
		f.Close()
		return nil, err
	}
	s := &Scanner{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), file: f}
	const mark = "\ufeff"
	if head, _, _ := Head(path, len(mark)); string(head) == mark {
		s.read = int64(len(mark)) // binary data after a header are found by their offset in the file
	}
	return s, nil
}

// Text returns the start of a file as [Scan] would decode it.
func Text(head []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head) // these decoders do not fail
	return text
}

// Close closes the file that [Scan] opened.
func (s *Scanner) Close() error { return s.file.Close() }

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Fail records err, unless there already is an error.
func (s *Scanner) Fail(err error) {
	if s.err == nil && err != nil {
		s.err, s.buf, s.ended = Cause(err), nil, true
	}
}

// Failf records an error about the last item, with its line.
func (s *Scanner) Failf(format string, args ...any) {
	s.Fail(fmt.Errorf("line %d: %s", s.at, fmt.Sprintf(format, args...)))
}

// Offset returns the number of bytes scanned.
func (s *Scanner) Offset() int64 { return s.read - int64(len(s.buf)) }

// fill reads more, and reports whether there was any.
func (s *Scanner) fill() bool {
	if len(s.buf) > LongestLine {
		s.Fail(fmt.Errorf("line %d is longer than %s", s.line+1, Size(LongestLine)))
	}
	for !s.ended {
		if 2*len(s.buf) >= len(s.room) {
			s.room = make([]byte, max(4*len(s.buf), 1<<16))
		}
		have := copy(s.room, s.buf)
		n, err := s.r.Read(s.room[have:])
		s.buf, s.read = s.room[:have+n], s.read+int64(n)
		if s.ended = err != nil; s.ended && !errors.Is(err, io.EOF) {
			s.Fail(err)
		} else if n > 0 {
			return true
		}
	}
	return false
}

// Peek returns the next n bytes, or fewer at the end, without passing them.
func (s *Scanner) Peek(n int) []byte {
	for len(s.buf) < n {
		if !s.fill() {
			break
		}
	}
	return s.buf[:min(n, len(s.buf))]
}

// Read reads binary data.
func (s *Scanner) Read(p []byte) (int, error) {
	if len(s.buf) == 0 && !s.fill() {
		if s.err != nil {
			return 0, s.err
		}
		return 0, io.EOF
	}
	n := copy(p, s.buf)
	s.buf = s.buf[n:]
	return n, nil
}

// Binary returns the next count items of size bytes each, or nil after an error.
func (s *Scanner) Binary(count, size int) []byte {
	n, err := Product(count, size)
	if s.Fail(err); s.err != nil {
		return nil
	}
	b, err := ReadN(s, n)
	s.Fail(err)
	return b
}

// until returns the length of the bytes before the next one in the set, or of all that is left.
func (s *Scanner) until(set *[256]bool) int {
	for i := 0; ; {
		for ; i < len(s.buf); i++ {
			if set[s.buf[i]] {
				return i
			}
		}
		if !s.fill() {
			return len(s.buf)
		}
	}
}

var (
	lineEnds = [256]bool{'\n': true, '\r': true}
	// 0x1a ends old DOS files. Commas and semicolons are what spreadsheets leave between numbers.
	blanks     = [256]bool{'\n': true, '\r': true, ' ': true, '\t': true, '\v': true, '\f': true, 0x1a: true}
	separators = [256]bool{' ': true, '\t': true, '\v': true, '\f': true, 0x1a: true, ',': true, ';': true}
)

// Line returns the rest of the line, valid until the next call, and false at the end of the file.
func (s *Scanner) Line() ([]byte, bool) {
	n := s.until(&lineEnds)
	if len(s.buf) == 0 {
		return nil, false
	}
	end := min(n+1, len(s.buf))
	if n < len(s.buf) && s.buf[n] == '\r' && bytes.HasSuffix(s.Peek(n+2), []byte("\r\n")) {
		end++
	}
	if s.err != nil {
		return nil, false
	}
	line := s.buf[:n]
	s.buf = s.buf[end:]
	s.line++
	s.at = s.line
	return line, true
}

// Fields returns the words of the next line that has any before the comment character, or nil at the end of the file.
// They are valid until the next call.
func (s *Scanner) Fields(comment byte) [][]byte {
	for {
		line, ok := s.Line()
		if !ok {
			return nil
		}
		if i := bytes.IndexByte(line, comment); i >= 0 {
			line = line[:i]
		}
		s.fields = s.fields[:0]
		for i := 0; i < len(line); i++ {
			start := i
			for i < len(line) && !separators[line[i]] {
				i++
			}
			if i > start {
				s.fields = append(s.fields, line[start:i])
			}
		}
		if len(s.fields) > 0 {
			return s.fields
		}
	}
}

// More passes blanks, and reports whether anything follows them.
func (s *Scanner) More() bool {
	for len(s.buf) > 0 || s.fill() {
		c := s.buf[0]
		if !blanks[c] {
			return true
		}
		if s.buf = s.buf[1:]; c == '\n' || c == '\r' && !bytes.HasPrefix(s.Peek(1), []byte("\n")) {
			s.line++
		}
	}
	return false
}

// Word returns the next word, on any line, valid until the next call. The end of the file is an error.
func (s *Scanner) Word() []byte {
	if !s.More() {
		s.Fail(ErrCutOff)
		return nil
	}
	n := s.until(&blanks)
	word := s.buf[:n]
	s.buf, s.at = s.buf[n:], s.line+1
	return word
}

// Int returns the next word as a whole number.
func (s *Scanner) Int() int { return s.AsInt(s.Word()) }

// Count returns the next word as a whole number that is not negative.
func (s *Scanner) Count() int { return s.AsCount(s.Word()) }

// Float returns the next word as a number.
func (s *Scanner) Float() float64 { return s.AsFloat(s.Word()) }

// AsInt returns a word as a whole number, which may be written as 3.0 or 3e0.
func (s *Scanner) AsInt(word []byte) int {
	if n, err := strconv.Atoi(string(word)); err == nil {
		return n
	}
	x, ok := ParseFloat(string(word))
	if !ok || x != math.Trunc(x) || math.Abs(x) > 1<<53 {
		s.Failf("want a whole number, have %.40q", word)
		return 0
	}
	return int(x)
}

// AsCount returns a word as a whole number that is not negative.
func (s *Scanner) AsCount(word []byte) int {
	n := s.AsInt(word)
	if n < 0 {
		s.Failf("want a count, have %d", n)
	}
	return max(n, 0)
}

// AsFloat returns a word as a number.
func (s *Scanner) AsFloat(word []byte) float64 {
	x, ok := ParseFloat(string(word))
	if !ok {
		s.Failf("want a number, have %.40q", word)
	}
	return x
}

var respell = strings.NewReplacer("D", "e", "d", "e", "\u2212", "-")

// ParseFloat reads a decimal number as C or Fortran writes it.
func ParseFloat(word string) (float64, bool) {
	if strings.ContainsAny(word, "_xX") {
		return 0, false
	}
	x, err := strconv.ParseFloat(word, 64)
	if err == nil {
		return x, true
	}
	if lower := strings.ToLower(word); strings.HasPrefix(strings.TrimLeft(lower, "+-"), "nan") && strings.HasSuffix(lower, ")") || lower == "-nan" {
		return math.NaN(), true
	}
	x, err = strconv.ParseFloat(respell.Replace(word), 64)
	return x, err == nil
}
