package input

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files returns the paths of a folder's regular files in natural order, leaving out hidden ones.
func Files(dir string) ([]string, error) {
	files, _, err := Entries(dir)
	return files, err
}

// Entries is [Files] that also returns the folders inside dir. Links to folders are not followed.
func Entries(dir string) (files, folders []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return Natural(a.Name(), b.Name()) })
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		} else if entry.IsDir() {
			folders = append(folders, path)
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
	}
	return files, folders, nil
}

// Natural compares names as people do: runs of digits by their value, so that 2 comes before 10, and letters in any case.
func Natural(a, b string) int {
	x, y := strings.ToLower(a), strings.ToLower(b)
	for x != "" && y != "" {
		m, n := digits(x), digits(y)
		order := 0
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q))
		} else {
			m, n, order = 1, 1, cmp.Compare(x[0], y[0])
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

func digits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
