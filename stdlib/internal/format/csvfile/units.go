package csvfile

import (
	"regexp"
	"slices"
	"strings"
)

// caption matches what stands in a row of units where a column has none.
var caption = regexp.MustCompile(`(?i)^[#\s(\[]*(units?|einheit(en)?|unités?|[-–—]*)[:\s)\]]*$`)

func isBlank(cell string) bool {
	return caption.MatchString(cell) || slices.Contains(missing, strings.ToLower(cell))
}

// isUnits reports whether a row has no numbers, has words above some of the next row's numbers, and does not start with a name.
func isUnits(r, next Row) (found bool) {
	for i, cell := range r.Cells[:min(len(r.Cells), len(next.Cells))] {
		switch {
		case isNumber(next.Cells[i]):
			found = found || !slices.Contains(missing, strings.ToLower(cell))
		case i == 0 && !isBlank(cell) && !isBlank(next.Cells[i]) && !strings.ContainsAny(cell, "(["):
			return false
		}
	}
	return found && r.numbers() == 0
}

// withUnit returns a column's name with a cell of the row of units in brackets after it.
func withUnit(name, unit string) string {
	if strings.IndexAny(unit, "([") == 0 && strings.IndexAny(unit, ")]") == len(unit)-1 {
		unit = strings.TrimSpace(unit[1 : len(unit)-1])
	}
	if isBlank(unit) || strings.Contains(name, "("+unit+")") || strings.Contains(name, "["+unit+"]") {
		return name
	}
	return name + " (" + unit + ")"
}
