package csvfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

var (
	withPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’]\d{3})+)(\.\d*)?$`)
	withComma = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}((\.\d{3})+|([ '’]\d{3})+)(,\d*)?|\d*,\d+([eE][-+]?\d+)?)$`)
	plain     = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ")
	fromPoint = strings.NewReplacer(",", "", " ", "", "'", "", "’", "")
	fromComma = strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "’", "")
	missing   = []string{"", "na", "n/a", "#n/a", "null", "none", "-"}
)

// A reading is a cell's value if the decimal mark is a point, and if it is a comma.
type reading struct {
	value [2]float64
	ok    [2]bool
}

const point, comma = 0, 1

func read(cell string) (r reading) {
	cell, percent := strings.CutSuffix(plain.Replace(cell), "%")
	cell = strings.TrimSpace(cell)
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' {
		cell = "-" + cell[1:len(cell)-1] // as accountants write it
	}
	if !strings.ContainsAny(cell, "dD") {
		r.value[point], r.ok[point] = input.ParseFloat(cell)
	}
	switch {
	case !strings.ContainsAny(cell, "., '’"):
		r.value[comma], r.ok[comma] = r.value[point], r.ok[point]
	case !r.ok[point] && withPoint.MatchString(cell):
		r.value[point], r.ok[point] = input.ParseFloat(fromPoint.Replace(cell))
		fallthrough
	default:
		if (!r.ok[point] || len(cell)-strings.LastIndexAny(cell, "., '’") >= 4) && withComma.MatchString(cell) {
			r.value[comma], r.ok[comma] = input.ParseFloat(fromComma.Replace(cell))
		}
	}
	if percent {
		r.value[point], r.value[comma] = r.value[point]/100, r.value[comma]/100
	}
	return r
}

func isNumber(cell string) bool { return read(cell).ok != [2]bool{} }

// mark returns the decimal mark that some cell of the columns from lo to hi proves, if they prove just one.
func (t *Table) mark(lo, hi int) (mark int, proved bool) {
	var seen [2]bool
	for _, row := range t.Rows {
		for _, cell := range row.Cells[lo:hi] {
			if r := read(cell); r.ok[point] != r.ok[comma] {
				seen[point], seen[comma] = seen[point] || r.ok[point], seen[comma] || r.ok[comma]
			}
		}
	}
	if seen[comma] {
		mark = comma
	}
	return mark, seen[point] != seen[comma]
}

// Floats returns a column as numbers, with NaN for a missing one. A cell such as 1,234 is read as the other numbers
// show it must be, and is an error if they do not.
func (t *Table) Floats(column int) ([]float64, error) {
	values := make([]float64, len(t.Rows))
	mark, settled := point, false
	for i, row := range t.Rows {
		cell := row.Cells[column]
		r := read(cell)
		switch {
		case r.ok == [2]bool{} && slices.Contains(missing, strings.ToLower(cell)):
			values[i] = math.NaN()
		case r.ok == [2]bool{}:
			return nil, t.CellError(i, column, "is not a number")
		case !r.ok[comma] || r.value[point] == r.value[comma] && r.ok[point] || math.IsNaN(r.value[point]):
			values[i] = r.value[point]
		case !r.ok[point]:
			values[i] = r.value[comma]
		default:
			if !settled {
				if mark, settled = t.mark(column, column+1); !settled && t.fileMark != nil {
					mark, settled = t.fileMark()
				}
			}
			// Semicolons part the cells where the comma is the decimal mark.
			if usual := map[bool]int{true: comma, false: point}[t.comma == ';']; !settled && strings.Contains(cell, ".,"[usual:usual+1]) {
				mark, settled = usual, true
			}
			if !settled {
				return nil, t.CellError(i, column, fmt.Sprintf("may be %v or %v; save it without separators of thousands, and with a decimal point", r.value[point], r.value[comma]))
			}
			values[i] = r.value[mark]
		}
	}
	return values, nil
}

// HasNumbers reports whether most cells of a column are numbers.
func (t *Table) HasNumbers(column int) bool {
	n := 0
	for _, row := range t.Rows {
		if isNumber(row.Cells[column]) {
			n++
		}
	}
	return 2*n > len(t.Rows)
}

// Plain returns a copy whose columns of numbers have decimal points and no separators of thousands.
func (t *Table) Plain() *Table {
	plain := &Table{Names: t.Names, Rows: slices.Clone(t.Rows)}
	for i := range plain.Rows {
		plain.Rows[i].Cells = slices.Clone(plain.Rows[i].Cells)
	}
	for column := range t.Names {
		values, _ := t.Floats(column) // a column that is not numbers stays as it is
		for i, x := range values {
			cell := &plain.Rows[i].Cells[column]
			if y, err := strconv.ParseFloat(*cell, 64); !math.IsNaN(x) && (err != nil || y != x) {
				*cell = strconv.FormatFloat(x, 'g', -1, 64)
			}
		}
	}
	return plain
}

// CellError returns an error that says where a cell is, what it holds, and what is wrong with it.
func (t *Table) CellError(row, column int, problem string) error {
	place := fmt.Sprintf("line %d", t.Rows[row].Line)
	if t.Rows[row].Line == 0 {
		place = fmt.Sprintf("row %d", row+1)
	}
	return fmt.Errorf("%s: %.40q in the column %.40q %s", place, t.Rows[row].Cells[column], t.Names[column], problem)
}
