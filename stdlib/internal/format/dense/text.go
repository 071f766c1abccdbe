package dense

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// AppendText reads n numbers, parted by blanks or commas, and appends them to data as elements of the real type t.
func AppendText(data []byte, s *input.Scanner, t gpu.DType, n int) []byte {
	size, err := input.Product(n, t.Size())
	if s.Fail(err); err == nil {
		s.Fail(input.Check(size))
	}
	var element [8]byte
	for n > 0 && s.Err() == nil {
		for word := range bytes.SplitSeq(s.Word(), []byte(",")) {
			if len(word) > 0 {
				if n--; n < 0 {
					s.Failf("there are more numbers than the header says")
				}
				binary.LittleEndian.PutUint64(element[:], parse(s, word, t))
				data = append(data, element[:t.Size()]...)
			}
		}
	}
	return data
}

// parse returns the bits of a word as an element of type t.
func parse(s *input.Scanner, word []byte, t gpu.DType) uint64 {
	switch t {
	case gpu.Float32:
		return uint64(math.Float32bits(float32(s.AsFloat(word))))
	case gpu.Float64:
		return math.Float64bits(s.AsFloat(word))
	case gpu.Uint64:
		if x, err := strconv.ParseUint(string(word), 10, 64); err == nil {
			return x
		}
	}
	x, spare := int64(s.AsInt(word)), 64-8*t.Size()
	if IsSigned(t) && x<<spare>>spare != x || !IsSigned(t) && (x < 0 || uint64(x)<<spare>>spare != uint64(x)) {
		s.Failf("%d does not fit the type %v", x, t)
	}
	return uint64(x)
}

// EndText refuses further numbers after the last that a header announced.
func EndText(s *input.Scanner) error {
	if s.More() {
		if _, number := input.ParseFloat(string(s.Word())); number {
			s.Failf("there are more numbers than the header says")
		}
	}
	return s.Err()
}
