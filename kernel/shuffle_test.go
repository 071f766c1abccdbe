package kernel_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

// unpredictable matches the cells that may block, take long, or print at another time when they are run out of order.
var unpredictable = regexp.MustCompile(`<-|go |\.Go\(|\.Wait\(|Lock\(|down\(|range ch|\.Add\(\)`)

// Cells run in any order redefine each other's names as everything else. Both engines must agree on each,
// and no fault may be the kernel's own.
func TestCellsInAnyOrder(t *testing.T) {
	var groups [][]string
	for _, n := range readCases(t) {
		groups = append(groups, n.Cells)
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		var cells []string
		for _, step := range scripts[name] {
			cells = append(cells, step[0])
		}
		groups = append(groups, cells)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	sessions := []*kernel.Session{newSession(t, kernel.Options{Engine: kernel.Ixgo}), newSession(t, kernel.Options{Engine: kernel.Yaegi})}
	address := regexp.MustCompile(`0x[0-9a-f]+`)
	for range 5 * *programs {
		cells := groups[random.IntN(len(groups))]
		for range 2 * len(cells) {
			code := cells[random.IntN(len(cells))]
			if unpredictable.MatchString(code) || strings.Contains(code, "len, max") {
				continue
			}
			first, second := address.ReplaceAllString(transcript(t, sessions[0], code), ""), address.ReplaceAllString(transcript(t, sessions[1], code), "")
			if first != second {
				t.Fatalf("%s\ngave on ixgo\n%s\nand on yaegi\n%s", code, first, second)
			}
		}
	}
}

// transcript returns all that a cell prints, shows and reports.
func transcript(t *testing.T, s *kernel.Session, code string) string {
	var result kernel.Result
	var err error
	text := capture(t, &os.Stdout, func() { result, err = s.Execute(t.Context(), kernel.Cell{Code: code}) })
	text += result.Text + strings.Join(result.Notices, "\n")
	if e := (*kernel.Error)(nil); errors.As(err, &e) {
		if text += full(e); e.Name == "unsupported" || len(e.Traceback) == 0 {
			t.Errorf("%s\ngave %s", code, text)
		}
	}
	if strings.Contains(text, "could not be taken back") || strings.Contains(text, "\x00") && !strings.Contains(code, "\x00") {
		t.Errorf("%s\ngave %q", code, text)
	}
	return text
}
