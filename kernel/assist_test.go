package kernel_test

import (
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

const declarations = `
// Spot is a place.
type Spot struct {
	sync.Mutex
	Row, col int // from zero
}

// Area is in voxels.
func (s Spot) Area() int { return 1 }

// Bins is how many there are.
const Bins = 4

spot, path := &Spot{}, "a"`

// at splits code at the cursor, which is written as a bar.
func at(code string) (string, int) {
	return strings.Replace(code, "|", "", 1), strings.Index(code, "|")
}

func TestComplete(t *testing.T) {
	s := newSession(t, kernel.Options{})
	run(t, s, declarations)
	for code, names := range map[string]string{
		`levels|`:                             "levelset",
		`strings.HasP|`:                       "HasPrefix",
		`strings.hasp|refix`:                  "HasPrefix",
		`fmt.Println(1, math.Sqrt(math.Pi|))`: "Pi",
		`slices.SortS|`:                       "SortStableFunc",
		`spo|`:                                "spot",
		`Bi|`:                                 "Bins",
		`spot.|`:                              "Mutex Row col Area Lock TryLock Unlock",
		`path.Jo|`:                            "Join",
		`é := time.Now(); é.Wee|`:             "Weekday",
		`ct := volume.Read("x"); ct.Spa|`:     "Spacing",
		`volume.Read("x").Data.Resh|`:         "Reshape",
		`levelset.Options{Cla|`:               "Classes",
		`x := Spot{Row: 1, |}`:                "Mutex col",
		`x := Spot{Row: Bi|}`:                 "Bins",
		`if spot.Ar|`:                         "Area",
		`for i := 0; i < spot.R|`:             "Row",
		`for index := range 3 { f(inde|`:      "index",
		"switch { case spot.R|":               "Row",
		"later := 1\nfunc f(b *bytes.Buffer) { b.Tr|": "Truncate",
		"later := 1\nfunc f() int { return late|":     "later",
		"func f(v *volume.Vol|":                       "Volume",
		`"spo|`:                                       "",
		`// spo|`:                                     "",
		`1.|`:                                         "",
		`nope.|`:                                      "",
		`)) spot.|`:                                   "",
	} {
		text, cursor := at(code)
		found, start := s.Complete(text, cursor)
		var got []string
		for _, symbol := range found {
			got = append(got, symbol.Name)
		}
		if strings.Join(got, " ") != names {
			t.Errorf("%s gave %v, want %s", code, got, names)
		} else if names != "" && !strings.HasPrefix(strings.ToLower(names), strings.ToLower(text[start:cursor])) {
			t.Errorf("%s replaces %q", code, text[start:cursor])
		}
	}
	if len(s.Variables()) != 2 {
		t.Errorf("completing changed the variables to %v", s.Variables())
	}
}

func TestDescribe(t *testing.T) {
	s := newSession(t, kernel.Options{})
	run(t, s, declarations)
	for _, c := range [][4]string{
		{`volume.Re|ad`, "func", "func Read(path string) (*Volume, error)", "Read"},
		{`strings.Repeat("a", len(x) + |`, "func", "func Repeat(s string, count int) string", "Repeat returns"},
		{`gpu|`, "package", `package gpu // import "github.com/gopherscope/gopherscope/gpu"`, "Package gpu"},
		{`new(bytes.Buffer).Len|()`, "method", "func (b *Buffer) Len() int", "Len returns"},
		{`spot.Lock|`, "method", "func (m *Mutex) Lock()", "Lock locks"},
		{`levelset.Options{Class|es: 4}`, "field", "field Classes int", ""},
		{`math.MaxInt8|`, "const", "const MaxInt8 = 127", ""},
		{`spot|`, "var", "var spot *Spot", ""},
		{`spot.Area|`, "method", "func (Spot).Area() int", "Area is in voxels."},
		{`spot.col|`, "field", "field col int", "from zero"},
		{`Spot|`, "type", "type Spot struct{sync.Mutex; Row int; col int}", "Spot is a place."},
		{`Bins|`, "const", "const Bins = 4", "Bins is how many there are."},
	} {
		got, ok := s.Describe(at(c[0]))
		if !ok || got.Kind != c[1] || got.Signature != c[2] || !strings.HasPrefix(got.Doc, c[3]) {
			t.Errorf("%s gave %+v", c[0], got)
		}
	}
	if got, ok := s.Describe(at(`nope|`)); ok {
		t.Errorf("an unknown name gave %+v", got)
	}
}

// Every prefix of a real cell is something that a user may press Tab at.
func TestCompleteAnywhere(t *testing.T) {
	s := newSession(t, kernel.Options{})
	for cursor := range len(declarations) + 1 {
		if _, start := s.Complete(declarations, cursor); start > cursor {
			t.Errorf("at %d, a completion starts at %d", cursor, start)
		}
		s.Describe(declarations, cursor)
	}
}
