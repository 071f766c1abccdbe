package input

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNaturalOrder(t *testing.T) {
	want := []string{"a.png", "a1.png", "A2.png", "a02x.png", "a10.png", "a99999999999999999998", "a99999999999999999999", "b1_9", "b1_10", "b2_1"}
	got := slices.Clone(want)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(got), func(i, j int) { got[i], got[j] = got[j], got[i] })
	if slices.SortFunc(got, Natural); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// The reader gives one byte at a time, so that every word and every line ending crosses the end of the buffer.
func TestScannerCountsLinesOfEveryEnding(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := strings.Join([]string{"title", "", "1, 2;3 # remark", " 4.0 \t1.5D2", "", "x"}, end)
		s := NewScanner(iotest.OneByteReader(strings.NewReader(text)))
		line, _ := s.Line()
		title := string(line)
		fields := len(s.Fields('#'))
		if whole, x := s.Int(), s.Float(); title != "title" || fields != 3 || whole != 4 || x != 150 {
			t.Errorf("%q: got %q, %d fields, %d and %v", end, title, fields, whole, x)
		}
		if s.Float(); s.Err() == nil || s.Err().Error() != `line 6: want a number, have "x"` {
			t.Errorf("%q: got the error %v", end, s.Err())
		}
	}
}
