package table

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
)

// What is shown of a large table: its first and last rows, its first columns, and the start of a long cell.
const (
	shownRows    = 60
	shownColumns = 30
	shownLetters = 200
)

// shown returns the header and the rows as they are shown, whether each column holds only numbers, and a note on
// what is left out.
func (t *Table) shown() (rows [][]string, numeric []bool, note string) {
	width := min(len(t.cells.Names), shownColumns)
	rows = [][]string{slices.Clone(t.cells.Names[:width])}
	for i, row := range t.cells.Rows {
		if i < shownRows/2 || i >= t.Len()-shownRows/2 {
			rows = append(rows, slices.Clone(row.Cells[:width]))
		}
	}
	numeric = make([]bool, width)
	for column := range width {
		numeric[column] = round(rows[1:], column)
		for _, row := range rows {
			if letters := []rune(format.Printable(row[column])); len(letters) > shownLetters {
				row[column] = string(letters[:shownLetters]) + "…"
			} else {
				row[column] = string(letters)
			}
		}
	}
	if t.Len() > shownRows {
		rows = slices.Insert(rows, 1+shownRows/2, slices.Repeat([]string{"…"}, width))
	}
	if t.Len() > shownRows || width < len(t.cells.Names) {
		note = fmt.Sprintf("%d rows, %d columns", t.Len(), len(t.cells.Names))
	}
	return rows, numeric, note
}

// round gives the fractions of a column one number of decimals, enough for three digits of the smallest and four of the
// largest, and reports whether it holds only numbers.
func round(rows [][]string, column int) bool {
	values := make([]float64, len(rows))
	least, most, long := math.Inf(1), 0.0, false
	for i, row := range rows {
		x, err := strconv.ParseFloat(row[column], 64)
		if err != nil && row[column] != "" {
			return false
		}
		if values[i] = x; math.Abs(x) > 0 && !math.IsInf(x, 0) {
			least, most = min(least, math.Abs(x)), max(most, math.Abs(x))
			long = long || x != math.Trunc(x) && len(row[column]) > 5
		}
	}
	if !long {
		return true
	}
	style, digits := byte('f'), int(max(0, 2-math.Floor(math.Log10(least)), 3-math.Floor(math.Log10(most))))
	if digits > 6 || most > 1e9 {
		style, digits = 'g', 4
	}
	for i, row := range rows {
		if row[column] != "" {
			row[column] = strconv.FormatFloat(values[i], style, digits, 64)
		}
	}
	return true
}

// String returns the table as aligned text, with fractions rounded and a long table cut short.
func (t *Table) String() string {
	rows, numeric, note := t.shown()
	lines := make([]string, len(rows))
	for column := range numeric {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		if !numeric[column] {
			width = -width
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("%*s  ", width, row[column])
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n")+"\n"+note, "\n")
}

// SimpleRender returns the table as HTML and as text, which is how a notebook shows it.
func (t *Table) SimpleRender() map[string]any {
	rows, numeric, note := t.shown()
	var page strings.Builder
	// The classes keep MathJax from reading dollar signs in the cells as formulas.
	page.WriteString(`<table class="tex2jax_ignore mathjax_ignore"><thead>`)
	for i, row := range rows {
		tag := map[bool]string{true: "th", false: "td"}[i == 0]
		page.WriteString("<tr>")
		for column, cell := range row {
			side := map[bool]string{true: "right", false: "left"}[numeric[column]]
			fmt.Fprintf(&page, `<%s style="text-align:%s">%s</%[1]s>`, tag, side, html.EscapeString(cell))
		}
		page.WriteString("</tr>")
		if i == 0 {
			page.WriteString("</thead><tbody>")
		}
	}
	page.WriteString("</tbody></table>")
	if note != "" {
		page.WriteString("<p>" + note + "</p>")
	}
	return map[string]any{"text/html": page.String(), "text/plain": t.String()}
}
