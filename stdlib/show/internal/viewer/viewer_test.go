package viewer

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// What the scripts do is tested in a browser, in package tests.
func TestScriptsPassTheLinter(t *testing.T) {
	if out, err := exec.Command(testenv.Tool(t, "biome"), "check", "--error-on-warnings", ".").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTextCannotEndTheScript(t *testing.T) {
	const text = `"></script><!--<script>`
	for _, kind := range []Kind{Planes, Solid, Mesh, Video, Controls} {
		html := HTML(kind, Common(paint.Frame{Title: text, Legend: []paint.Key{{Name: text}}}, nil), Still{JPEG: []byte{1}, Description: text})
		if strings.Count(html, "script>") != 2 || strings.Contains(html, "<!--") || strings.Contains(html, "import ") {
			t.Errorf("got %s", html)
		}
	}
}

func decode(t *testing.T, book Codebook) (values []float64) {
	t.Helper()
	r, err := zlib.NewReader(bytes.NewReader(book.Codes.Data))
	if err != nil {
		t.Fatal(err)
	}
	packed, _ := io.ReadAll(r)
	for code := int64(0); len(packed) > 0; {
		difference, n := binary.Varint(packed)
		value := math.NaN()
		if code, packed = code+difference, packed[n:]; code > 0 && book.Table == nil {
			value = book.First + float64(code-1)
		} else if code > 0 {
			value, _ = book.Table[code-1].Float64()
		}
		values = append(values, value)
	}
	return values
}

func TestCodebookIsExactOrWithinHalfAStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{math.Inf(1), -5000, 30000}
	for range 10000 {
		values = append(values, float64(random.IntN(2000))+0.5)
	}
	for levels, tolerance := range map[int]float64{4095: 0, 255: 2000.0 / 192 / 2} {
		book := Encode(values, paint.Scale{High: 2000}, levels)
		got := decode(t, book)
		if book.Exact != (tolerance == 0) || len(book.Table) > levels || !math.IsNaN(got[0]) {
			t.Errorf("with %d levels: exact %v, %d in the table, first %v", levels, book.Exact, len(book.Table), got[0])
		}
		for i, want := range values[1:] {
			if !(math.Abs(got[i+1]-want) <= tolerance*1.0001) {
				t.Fatalf("with %d levels %v became %v", levels, want, got[i+1])
			}
		}
	}
}

func TestWholeNumbersAreExactHoweverFewTheLevels(t *testing.T) {
	values := []float64{660, -32768, 32767, 0, 659, 661}
	if book := Encode(values, paint.Scale{High: 1}, 4); !book.Exact || !slices.Equal(decode(t, book), values) {
		t.Errorf("got %v", decode(t, book))
	}
}

func TestFitFillsItsBudget(t *testing.T) {
	for _, power := range []float64{0.5, 1, 1.5} {
		for _, first := range []float64{0.001, 1} {
			size := func(fraction float64) string { return strings.Repeat("x", 2000+int(1e6*math.Pow(fraction, power))) }
			if got := len(Fit(1e5, first, 1, size)); got > 1e5 || got < 5e4 {
				t.Errorf("size as the power %v, from %v: %d bytes", power, first, got)
			}
		}
	}
}
