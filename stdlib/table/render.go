package table

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/internal/format"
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

// round shortens the fractions of a column to about four digits, and reports whether it holds only numbers.
func round(rows [][]string, column int) bool {
	values := make([]float64, len(rows))
	for i, row := range rows {
		var err error
		if values[i], err = strconv.ParseFloat(row[column], 64); err != nil && row[column] != "" {
			return false
		}
	}
	for i, x := range values {
		switch cell := &rows[i][column]; {
		case !strings.Contains(*cell, ".") || len(*cell) <= 6:
		case math.Abs(x) >= 1e3 && math.Abs(x) < 1e9:
			*cell = strconv.FormatFloat(x, 'f', 0, 64)
		default:
			*cell = strconv.FormatFloat(x, 'g', 4, 64)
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
