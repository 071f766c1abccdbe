// Package csvfile reads tables as spreadsheets save them, and writes plain CSV.
package csvfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Table is named columns of text.
type Table struct {
	Names    []string // "1", "2" and so on where the file gives none
	Rows     []Row    // each as long as Names
	Warnings []string
	comma    rune
	fileMark func() (mark int, proved bool) // of all the columns, worked out once; nil unless it was read
}

// A Row is the cells of one record.
type Row struct {
	Line  int // in the file, or 0
	Cells []string
}

func (r Row) filled() (n int) {
	for _, cell := range r.Cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r Row) numbers() (n int) {
	for _, cell := range r.Cells {
		if isNumber(cell) {
			n++
		}
	}
	return n
}

// perByte is the most memory that a byte of the file can need, as one of many empty cells.
const perByte = 32

// Read reads a table. The file may be gzipped, and in UTF-8, UTF-16 or Windows-1252.
func Read(path string) (*Table, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var text []byte
	for line, ok := s.Line(); ok; line, ok = s.Line() {
		text = append(append(text, line...), '\n')
		if len(text)>>20 != (len(text)-len(line)-1)>>20 {
			s.Fail(input.Check(perByte * int64(len(text))))
		}
	}
	if s.Err() != nil {
		return nil, s.Err()
	} else if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is not text; if it is a workbook, save the sheet as CSV in UTF-8")
	}
	// The library looks at only so many bytes, and ASCII tells it nothing.
	encoding, _, _ := charset.DetermineEncoding(bytes.TrimLeftFunc(text, func(r rune) bool { return r < utf8.RuneSelf }), "")
	if text, err = encoding.NewDecoder().Bytes(text); err != nil {
		return nil, err
	}
	text = bytes.TrimSuffix(text, []byte("\x1a\n"))
	t := &Table{comma: delimiter(text)}
	rows, err := records(text, t.comma)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, errors.New("it has no rows")
	}
	err = t.shape(rows)
	asRead := *t
	t.fileMark = sync.OnceValues(func() (int, bool) { return asRead.mark(0, len(asRead.Names)) })
	return t, err
}

var (
	separatorLine = regexp.MustCompile(`^"?sep=(.)"?\n`)
	textFormula   = regexp.MustCompile(`^="([^"]*)"$`)
)

// delimiter returns the character that parts the most of the first rows into the same number of cells.
func delimiter(text []byte) rune {
	if m := separatorLine.FindSubmatch(text); m != nil && m[1][0] != '"' && m[1][0] != '#' {
		return []rune(string(m[1]))[0]
	}
	best, most := ',', 0
	for _, comma := range "\t;|, " {
		rows, _ := records(text[:min(len(text), 1<<18)], comma)
		width, count := commonest(rows, func(r Row) int { return len(r.Cells) })
		if comma == ' ' && (2*most >= len(rows) || count < len(rows)-1 || len(rows) == 0 || rows[len(rows)-1].numbers() < 2) {
			break // blanks part cells only in a table of numbers that has no other delimiter
		}
		if width > 1 && count > most {
			best, most = comma, count
		}
	}
	return best
}

// commonest returns the measure that most rows have, the larger of two that tie, and their number.
func commonest(rows []Row, measure func(Row) int) (value, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		m := measure(r)
		if counts[m]++; counts[m] > count || counts[m] == count && m > value {
			value, count = m, counts[m]
		}
	}
	return value, count
}

// records returns the rows that are not empty, with their cells trimmed.
func records(text []byte, comma rune) (rows []Row, err error) {
	if separatorLine.Match(text) {
		text = text[bytes.IndexByte(text, '\n'):]
	}
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = comma, -1, true, comma != '\t'
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		row := Row{Cells: cells}
		row.Line, _ = r.FieldPos(0)
		if last := cells[len(cells)-1]; int(r.InputOffset()) == len(text) && strings.HasSuffix(last, "\n") && !bytes.HasSuffix(text, []byte("\"\n")) {
			return rows, fmt.Errorf("line %d: a quote is never closed, or %w", row.Line, input.ErrCutOff)
		}
		for i, cell := range cells {
			cells[i] = clean(cell)
		}
		if comma == ' ' {
			if row.Cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }); len(row.Cells) > 1 && cells[0] == "#" {
				row.Cells = row.Cells[1:]
				row.Cells[0] = "# " + row.Cells[0]
			}
		}
		if row.filled() > 0 {
			rows = append(rows, row)
		}
	}
}

// clean removes what spreadsheets put round a cell's text.
func clean(cell string) string {
	cell = strings.TrimSpace(strings.Trim(cell, "\ufeff\u200b"))
	if strings.HasPrefix(cell, `="`) {
		return textFormula.ReplaceAllString(cell, "$1")
	}
	if rest, ok := strings.CutPrefix(cell, "'"); ok && (isFormula(rest) || isNumber(rest)) {
		return rest
	}
	return cell
}

// shape finds the header among the rows, and leaves out the titles above it and the notes below the data.
func (t *Table) shape(rows []Row) error {
	width, _ := commonest(rows, Row.filled)
	first := slices.IndexFunc(rows, func(r Row) bool {
		// pandas leaves the first name empty. NumPy puts # before the names, but so do people before a remark.
		return (r.filled() >= width || r.filled() == width-1 && r.Cells[0] == "" && r.numbers() == 0) && !isRemark(r, rows[len(rows)-1])
	})
	first = max(first, 0)
	if first > 0 && rows[first].numbers() > 0 && rows[first-1].numbers() == 0 && 2*rows[first-1].filled() > width {
		first-- // it names fewer columns than most rows fill
	}
	header, data := rows[first], rows[first+1:]
	if header.numbers() == header.filled() {
		if first == 1 && t.comma == ',' && len(rows[0].Cells) == 1 && width == 2 && !strings.HasPrefix(rows[0].Cells[0], "#") && !slices.ContainsFunc(rows[1:], hasPoint) {
			return fmt.Errorf("line %d: it may be one column with decimal commas, or two; quote the numbers, or name both columns", header.Line)
		}
		header, data = Row{Cells: make([]string, len(header.Cells))}, rows[first:]
	}
	if len(data) > 0 && header.numbers() > 0 && header.numbers() == data[0].numbers() {
		t.Warnings = append(t.Warnings, fmt.Sprintf("line %d is taken for the names of the columns, though it has as many numbers as the next", header.Line))
	}
	header.Cells[0] = strings.TrimSpace(strings.TrimPrefix(header.Cells[0], "# "))
	data = slices.DeleteFunc(data, func(r Row) bool { return isRemark(r, header) || slices.Equal(r.Cells, header.Cells) })
	var units Row
	if len(data) > 1 && isUnits(data[0], data[1]) {
		units = data[0]
		data = slices.DeleteFunc(data, func(r Row) bool { return slices.Equal(r.Cells, units.Cells) })
	}
	data = t.withoutNotes(data, width)
	if err := input.Check(16 * int64(len(header.Cells)) * int64(len(data))); err != nil {
		return err
	}

	used := make([]bool, len(header.Cells))
	for _, r := range append([]Row{header}, data...) {
		for i, cell := range r.Cells {
			if cell != "" && i >= len(used) {
				return fmt.Errorf("line %d has %d cells, and the first row has %d; if a cell holds %q, put it in quotes", r.Line, len(r.Cells), len(used), t.comma)
			} else if cell != "" {
				used[i] = true
			}
		}
	}
	keep := func(cells []string) (kept []string) {
		for i, cell := range append(cells, make([]string, max(0, len(used)-len(cells)))...)[:len(used)] {
			if used[i] {
				kept = append(kept, cell)
			}
		}
		return kept
	}
	t.Names = keep(header.Cells)
	for i, name := range t.Names {
		if name == "" {
			t.Names[i] = strconv.Itoa(i + 1)
		}
	}
	for i, unit := range keep(units.Cells) {
		t.Names[i] = withUnit(t.Names[i], unit)
	}
	for _, r := range data {
		t.Rows = append(t.Rows, Row{r.Line, keep(r.Cells)})
	}
	return nil
}

func hasPoint(r Row) bool { return strings.Contains(strings.Join(r.Cells, ""), ".") }

// isRemark reports whether a row starts with # and has another number of cells than a row of data.
func isRemark(r, data Row) bool {
	return strings.HasPrefix(r.Cells[0], "#") && (len(r.Cells) != len(data.Cells) || r.filled() == 1 && data.filled() > 1)
}

var total = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|summe|gesamt)\b:?$`)

// withoutNotes leaves out the notes and totals below a table of numbers.
func (t *Table) withoutNotes(data []Row, width int) []Row {
	for len(data) > 1 && width > 1 && data[0].numbers() > 0 {
		last, above := data[len(data)-1], data[len(data)-2]
		column := slices.IndexFunc(last.Cells, func(cell string) bool { return cell != "" })
		text := last.Cells[column]
		// One word straight under other words is the name of a row whose numbers are missing.
		isName := last.Line == above.Line+1 && column < len(data[0].Cells) && data[0].Cells[column] != "" &&
			!isNumber(data[0].Cells[column]) && !strings.ContainsAny(text, " :")
		if (last.filled() > 1 || last.numbers() > 0 || isName) && !total.MatchString(text) {
			break
		}
		t.Warnings = append(t.Warnings, fmt.Sprintf("line %d is left out, as a note or a total: %.40q", last.Line, text))
		data = data[:len(data)-1]
	}
	return data
}
