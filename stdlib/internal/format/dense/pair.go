package dense

import (
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// DataPath returns where the values go for a text header that names its data file. That is NAME.raw, unless a file of
// that name exists and is not this header's: ct.mhd and ct.nhdr must not share ct.raw.
func DataPath(header string) string {
	var text []byte
	if info, err := os.Stat(header); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(header); err == nil {
			defer f.Close()
			text, _ = io.ReadAll(io.LimitReader(f, 1<<20)) // a header that cannot be read owns no data
		}
	}
	names := func(path string) bool {
		for _, m := range dataField.FindAllSubmatch(text, -1) {
			if string(m[1]) == filepath.Base(path) {
				return true
			}
		}
		return false
	}
	stem, _ := input.Ext(header)
	path := stem + ".raw"
	for longer := header; ; longer += "_" {
		if _, err := os.Lstat(path); err != nil || names(path) {
			return path
		}
		path = longer + ".raw"
	}
}

var dataField = regexp.MustCompile(`(?im)^(?:data ?file:|ElementDataFile *=) *(?:\./)?(.*?)\s*$`)
