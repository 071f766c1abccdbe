package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Where 16 registers do not do, avo takes AVX-512's without a word. No other test shows that on a processor that has them.
func TestLoopsNeedNoMoreThanAVX2(t *testing.T) {
	beyond := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K\d|AVX512\w+)\b`)
	askedFor := regexp.MustCompile(`^Tile\d+x4\(`) // package matrix checks for AVX-512 before it calls these
	for set := range sets {
		text, err := os.ReadFile(filepath.Join("..", "..", set, "avx2_amd64.s"))
		if err != nil {
			t.Fatal(err)
		}
		for _, loop := range strings.Split(string(text), "\n// func ")[1:] {
			if found := beyond.FindString(loop); (found != "") != askedFor.MatchString(loop) {
				name, _, _ := strings.Cut(loop, "(")
				t.Errorf("%s, %s: of AVX-512 it uses %q; keep fewer values alive, or spill some", set, name, found)
			}
		}
	}
}
