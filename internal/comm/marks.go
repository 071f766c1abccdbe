package comm

import (
	"slices"
	"strings"
	"sync"
)

// marks are the texts of the running cell's %marks lines, by name.
var marks struct {
	sync.Mutex
	texts map[string]string
	taken map[string]bool
}

// ForgetMarks begins a cell.
func ForgetMarks() {
	marks.Lock()
	defer marks.Unlock()
	marks.texts, marks.taken = map[string]string{}, map[string]bool{}
}

// StoreMarks keeps the text of a %marks line for the rest of its cell.
func StoreMarks(name, text string) {
	marks.Lock()
	defer marks.Unlock()
	marks.texts[name] = text
}

// TakeMarks returns the text that the running cell has for a name, and whether the cell has asked for that name before.
func TakeMarks(name string) (text string, again bool) {
	marks.Lock()
	defer marks.Unlock()
	if again = marks.taken[name]; marks.taken != nil {
		marks.taken[name] = true
	}
	return marks.texts[name], again
}

// UnusedMarks returns the names of the running cell's lines that nothing has asked for.
func UnusedMarks() (names []string) {
	marks.Lock()
	defer marks.Unlock()
	for name := range marks.texts {
		if !marks.taken[name] {
			names = append(names, name)
		}
	}
	return names
}

// ReplaceMarks returns a cell's code with another text in the %marks line of a name, unless its text is no longer old.
// No text is no line.
func ReplaceMarks(code, name, old, text string) string {
	lines, at, found := strings.SplitAfter(code, "\n"), 0, ""
	for i, line := range lines {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "%marks" && words[1] == name {
			lines, at, found = slices.Delete(lines, i, i+1), i, strings.Join(words[2:], " ")
			break
		}
	}
	if found != old {
		return code
	} else if text != "" {
		lines = slices.Insert(lines, at, "%marks "+name+" "+text+"\n")
	}
	return strings.Join(lines, "")
}
