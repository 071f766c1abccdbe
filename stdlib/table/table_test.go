package table_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// column returns the numbers of one column of a file with the given text.
func column(t *testing.T, text, name string) ([]float64, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	read, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	return read.Floats(name)
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	const clean = "label,µs,note\n1,0.25,a\n2,-1234.5,b\n3,1.125,c\n"
	for name, text := range map[string]string{
		"clean":          clean,
		"mark and CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR, no end":     strings.TrimSuffix(strings.ReplaceAll(clean, "\n", "\r"), "\r"),
		"UTF-16":         string(dense.View[byte](utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(clean, ",", "\t"))))),
		"Windows-1252":   strings.ReplaceAll(clean, "µ", "\xb5"),
		"semicolons":     "label;µs;note\n1;0,25;a\n2;-1.234,5;b\n3;1,125;c, d\n",
		"sep line":       "sep=|\n" + strings.ReplaceAll(clean, ",", "|"),
		"quoted commas":  "label,µs,note\n1,\"0,25\",a\n2,\"-1 234,5\",\"b\nb\"\n3,\"1,125\",c\n",
		"thousands":      "label,µs,note\n1,25%,a\n2,\"\u22121,234.50\",b\n3,=\"1.125\",c\n",
		"titles":         "Mouse 7,,\nDate,2024-01-02,\n,,\n" + clean + ",,\nSource: the lab,,\n",
		"remarks":        "# made by hand, in haste\n" + clean + "# end\n",
		"total":          clean + "Total,-1233.125,\n",
		"margins":        ",,,,\n,LABEL, Μs (1/mm) ,note,\n,1, 0.25 ,a,\n,2,-1234.5,b,\n\n,3,1.125,c,\n",
		"pandas":         ",label,µs\n0,1,0.25\n1,2,-1234.5\n2,3,1.125\n",
		"numpy":          "# label µs\n1 2.5e-01\n2   -1.2345e+03\n3 1.125e+00\n",
		"units":          "label,µs\n,(1/mm)\n1,0.25\n2,-1234.5\n3,1.125\n",
		"one column":     "µs\n0.25\n-1234.5\n1.125\n",
		"notes left out": "label,µs,note\n1,0.25\n2,-1234.5\n3,1.125,c\n",
		"header again":   "label,µs\n1,0.25\nlabel,µs\n2,-1234.5\n3,1.125\n",
	} {
		if got, err := column(t, text, "µs"); !slices.Equal(got, []float64{0.25, -1234.5, 1.125}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if got, err := column(t, "1,0.5\n2,NA\n3,\n", "2"); fmt.Sprint(got) != "[0.5 NaN NaN]" {
		t.Errorf("with no header: got %v, %v", got, err)
	}
}

func TestDoubtIsAnErrorThatNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"n,x\n1,\"1,234\"\n":   `line 2: "1,234" in the column "x" may be 1234 or 1.234`,
		"n;x\n1;2\n2;1.234\n":  `line 3: "1.234" in the column "x" may be 1.234 or 1234`,
		"n,x\n1,2\n2,3 mm\n":   `line 3: "3 mm" in the column "x" is not a number`,
		"n,x\n1,2\n2,0,5\n3,1": "line 3 has 3 cells",
		"x\n1,5\n2,5\n":        "one column with decimal commas",
		"n,x\n1,\"2\n":         "line 2: a quote is never closed",
		"n,y\n1,2\n":           `want one column named "x", have 0 among ["n" "y"]`,
		"x,x\n1,2\n":           `want one column named "x", have 2`,
		"PK\x03\x04\x00\x00":   "save the sheet as CSV",
		"\n\n":                 "no rows",
	} {
		if got, err := column(t, text, "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want the error %q", text, got, err, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rng, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "t.csv")
	texts := []string{"=1+1", "@x", "-a", "+b", "'=c", "a;b;c", "a,b", `say "x"`, "two\nlines", "#7", "Total", "µ.png"}
	written, numbers := table.New("name", "x"), make([]float64, len(texts))
	for i, text := range texts {
		numbers[i] = rng.NormFloat64() * math.Pow(10, float64(4*i-20))
		written.Add(text, numbers[i])
	}
	if err := table.Write(path, written); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(path)
	for line := range strings.Lines(string(file)) {
		if strings.IndexAny(line, "=+-@") == 0 {
			t.Errorf("a spreadsheet would run the line %q", line)
		}
	}
	read, err := table.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	gotTexts, _ := read.Strings("name")
	gotNumbers, _ := read.Floats("x")
	if !slices.Equal(gotTexts, texts) || !slices.Equal(gotNumbers, numbers) {
		t.Errorf("got %q and %v, want %q and %v", gotTexts, gotNumbers, texts, numbers)
	}
	if _, err := read.Ints("x"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got the error %v for fractions as whole numbers", err)
	}
}

func TestShownTablesAreShortAndTextStaysText(t *testing.T) {
	long := table.New("<b>")
	for i := range 1000 {
		long.Add(fmt.Sprint("</td><script>", i))
	}
	page := long.SimpleRender()["text/html"].(string)
	if strings.Contains(page, "<script") || strings.Contains(page, "<b>") || strings.Count(page, "<tr>") != 62 || !strings.Contains(page, "script&gt;999") {
		t.Errorf("got %.300s", page)
	}
	devicetest.Panics(t, func() { long.Add(1, 2) }, "want 1 values", "have 2")
}

func TestUnitsAndRowsAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	late := strings.Repeat("# a long remark\n", 100)
	for text, want := range map[string]string{
		"name,x,y (s)\nUnit,[mm],s\na,1,2\n":   "[name x (mm) y (s)] 1",
		"name,x\n,mm\na,1\nname,x\n,mm\nb,2\n": "[name x (mm)] 2",
		"name,x\na,lost\nb,2\n":                "[name x] 2",
		"name,x\na,1\nb,2\nc,\n":               "[name x] 3",
		"name,x\na,1\nb,2\nSource: the lab,\n": "[name x] 2",
		late + "name,x\n,µm\na,1\n":            "[name x (µm)] 1",
		late + "name,x\n,\xb5m\na,1\n":         "[name x (µm)] 1",
	} {
		if err := os.WriteFile("t.csv", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if read, err := table.Read("t.csv"); err != nil {
			t.Error(err)
		} else if got := fmt.Sprint(read.Names(), read.Len()); got != want {
			t.Errorf("%q: got %s, want %s", strings.TrimPrefix(text, late), got, want)
		}
	}
}
