package sweep

import (
	"bytes"
	_ "embed" // for the page's template
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/site"
	"github.com/gopherscope/gopherscope/notebooks"
	tables "github.com/gopherscope/gopherscope/stdlib/table"
)

//go:embed index.html
var layout string

// The table and the page in the sweep's folder.
const (
	tableFile  = "results.csv"
	pageFile   = "index.html"
	titleStart = "A sweep of "
)

// mostColumns is the most that one value is spread over. A larger one stays in one cell, as JSON.
const mostColumns = 64

// ownColumns end each row of the table.
var ownColumns = []string{"status", "error", "seconds", "run"}

// A row is what is known of one run.
type row struct {
	Run
	Record        record
	Page, Picture string // relative to the sweep's folder; empty if there is none
	Log           string
	values        map[string]string
}

// A table is the rows of a sweep, and the names of the results that they hold.
type table struct {
	Parameters, Values []string
	Rows               []row
	seen               map[string]bool
}

// flatten calls add for each number, string and boolean in v, with a name such as "fitted.threshold" or "means[2]".
func flatten(name string, v any, add func(name, text string)) {
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			flatten(name+"."+key, v[key], add)
		}
	case []any:
		for i, item := range v {
			flatten(fmt.Sprintf("%s[%d]", name, i), item, add)
		}
	case nil:
		add(name, "")
	default:
		add(name, fmt.Sprint(v))
	}
}

// cells returns the columns of a run's values and claims, in order, and their text.
func cells(results output.Results) (names, texts []string) {
	add := func(name, text string) { names, texts = append(names, name), append(texts, text) }
	for _, name := range slices.Sorted(maps.Keys(results.Values)) {
		var v any
		decoder := json.NewDecoder(bytes.NewReader(results.Values[name]))
		decoder.UseNumber()    // so that every digit is kept
		_ = decoder.Decode(&v) // it has been read as JSON already
		before := len(names)
		if flatten(name, v, add); len(names)-before > mostColumns {
			var compact bytes.Buffer
			_ = json.Compact(&compact, results.Values[name])
			names, texts = append(names[:before], name), append(texts[:before], compact.String())
		}
	}
	for _, c := range results.Claims {
		ours := ""
		if c.Ours != nil {
			ours = strconv.FormatFloat(*c.Ours, 'g', -1, 64)
		}
		add(c.Name+" (ours)", ours)
		add(c.Name+" (verdict)", c.Verdict)
	}
	return names, texts
}

// add puts a run's results in its row. A column that is new goes after the one before it in this run.
func (t *table) add(r *row, results output.Results) {
	names, texts := cells(results)
	for i := range names {
		if slices.Contains(t.Parameters, names[i]) || slices.Contains(ownColumns, names[i]) {
			names[i] = "value." + names[i]
		}
		if r.values[names[i]] = texts[i]; !t.seen[names[i]] {
			place := 0
			if i > 0 {
				place = slices.Index(t.Values, names[i-1]) + 1
			}
			t.Values, t.seen[names[i]] = slices.Insert(t.Values, place, names[i]), true
		}
	}
}

func (p *Plan) table() *table {
	t := &table{seen: map[string]bool{}}
	for _, parameter := range p.Runs[0].Parameters {
		if slices.Contains(ownColumns, parameter.Name) {
			parameter.Name = "parameter." + parameter.Name
		}
		t.Parameters = append(t.Parameters, parameter.Name)
	}
	for _, run := range p.Runs {
		r := row{Run: run, Record: p.check(run), values: map[string]string{}}
		link := func(ending string) string {
			if _, err := os.Stat(p.stem(run) + ending); err != nil {
				return ""
			}
			return path.Join("runs", run.Name, filepath.Base(p.stem(run))+ending)
		}
		if r.Log = link(job.LogFile); r.Record.State != missing {
			r.Page = link(job.PageFile)
		}
		if results, err := job.ReadResults(p.stem(run)); err == nil && r.Record.State == done {
			r.Picture = link(job.PictureFile)
			t.add(&r, results)
		}
		t.Rows = append(t.Rows, r)
	}
	return t
}

func (t *table) writeCSV(file string) error {
	out := tables.New(slices.Concat(t.Parameters, t.Values, ownColumns)...)
	for _, r := range t.Rows {
		var line []any
		for _, p := range r.Parameters {
			line = append(line, p.Value)
		}
		for _, name := range t.Values {
			line = append(line, r.values[name])
		}
		seconds := ""
		if r.Record.State != missing {
			seconds = fmt.Sprint(r.Record.Seconds)
		}
		out.Add(append(line, r.Record.State, r.Record.Reason, seconds, path.Join("runs", r.Name))...)
	}
	return tables.Write(file, out)
}

// Brief returns a result for reading: a fraction to five digits, and the start of a long text.
func (r row) Brief(name string) string {
	const longest = 60
	text := r.values[name]
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
		return strconv.FormatFloat(x, 'g', 5, 64)
	} else if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return text
}

// report writes the table and the page, and returns an error if any run is not done.
func (p *Plan) report(log io.Writer) error {
	t := p.table()
	counts := map[string]int{}
	for _, r := range t.Rows {
		counts[r.Record.State]++
	}
	summary := fmt.Sprintf("%d done, %d failed, %d missing", counts[done], counts[failed], counts[missing])
	csvPath, pagePath := filepath.Join(p.Dir, tableFile), filepath.Join(p.Dir, pageFile)
	if err := t.writeCSV(csvPath); err != nil {
		return err
	}
	name := strings.TrimPrefix(filepath.Base(p.Notebook), notebooks.Scheme)
	charts, more := t.charts(p.Dir)
	err := site.Write(pagePath, layout, map[string]any{
		"Title": titleStart + name, "Summary": summary, "Table": t, "Dir": p.Dir + "/", "Unfinished": counts[done] < len(t.Rows),
		"Charts": charts, "MoreCharts": more,
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(log, "%s. See %s and %s\n", summary, csvPath, pagePath)
	if i := slices.IndexFunc(t.Rows, func(r row) bool { return r.Record.State != done }); i >= 0 {
		return fmt.Errorf("%d of %d runs are not done, and the same command tries them again; the first is %s: %s",
			len(t.Rows)-counts[done], len(t.Rows), t.Rows[i].Name, t.Rows[i].Record.Reason)
	}
	return nil
}

// Shown returns the row's parameters for reading, with the mark in place of the run's folder.
func (r row) Shown(dir string) (values []string) {
	for _, p := range r.Parameters {
		values = append(values, strings.ReplaceAll(p.Value, filepath.Join(dir, "runs", r.Name), RunMark))
	}
	return values
}
