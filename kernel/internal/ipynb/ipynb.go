// Package ipynb reads and writes Jupyter notebooks of format 4, keeping whatever fields it does not know.
package ipynb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The types of cell.
const (
	Code     = "code"
	Markdown = "markdown"
)

// minorWithIDs is the minor version of the format from which each cell has an id.
const minorWithIDs = 5

// A Notebook is a parsed .ipynb file.
type Notebook struct {
	Cells    []*Cell
	Metadata map[string]any

	minor  int64
	fields map[string]any
}

// A Cell is one cell. Parsing drops the outputs and count of an earlier run.
type Cell struct {
	Type     string
	Source   string
	Metadata map[string]any
	Outputs  []Output
	Count    int // 0 until the cell has run

	fields map[string]any
}

// Parse reads a notebook. It accepts a byte-order mark, and supplies the fields that hand-written notebooks leave out.
func Parse(data []byte) (*Notebook, error) {
	decoder := json.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.UseNumber() // so that numbers are written back as they were
	n := new(Notebook)
	switch err := decoder.Decode(&n.fields); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("not a notebook: the file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("not a notebook: the file is cut off")
	case errors.As(err, new(*json.UnmarshalTypeError)):
		return nil, errors.New("not a notebook: its JSON is not an object")
	case err != nil:
		return nil, fmt.Errorf("not a notebook: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("not a notebook: text follows its JSON")
	}
	if major, ok := n.fields["nbformat"]; ok && major != json.Number("4") {
		return nil, fmt.Errorf("the notebook has format %v; convert it to 4 with jupyter nbconvert --to notebook", major)
	}
	cells, ok := n.fields["cells"].([]any)
	if !ok {
		return nil, errors.New("not a notebook: it has no list of cells")
	}
	if minor, ok := n.fields["nbformat_minor"].(json.Number); ok {
		n.minor, _ = minor.Int64()
	}
	n.Metadata = object(n.fields["metadata"])
	for i, v := range cells {
		c, err := parseCell(object(v))
		if err != nil {
			return nil, fmt.Errorf("not a notebook: cell %d %w", i+1, err)
		}
		if _, ok := c.fields["id"]; ok {
			n.minor = max(n.minor, minorWithIDs)
		}
		n.Cells = append(n.Cells, c)
	}
	return n, nil
}

func parseCell(fields map[string]any) (*Cell, error) {
	c := &Cell{Metadata: object(fields["metadata"]), fields: fields}
	var ok bool
	if c.Type, ok = fields["cell_type"].(string); !ok {
		return nil, errors.New("has no type")
	}
	if c.Source, ok = joinLines(fields["source"]); !ok {
		return nil, errors.New("has a source that is not text")
	}
	return c, nil
}

func object(v any) map[string]any {
	if m, ok := v.(map[string]any); ok {
		return m
	}
	return map[string]any{}
}

// joinLines reads text that is stored whole or as a list of lines.
func joinLines(v any) (text string, ok bool) {
	lines, isList := v.([]any)
	if !isList {
		text, ok = v.(string)
		return text, ok || v == nil
	}
	var joined strings.Builder
	for _, line := range lines {
		s, ok := line.(string)
		if !ok {
			return "", false
		}
		joined.WriteString(s)
	}
	return joined.String(), true
}

func splitLines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }

// Language returns the language that the notebook's metadata names, in lower case, or "".
func (n *Notebook) Language() string {
	language, ok := object(n.Metadata["kernelspec"])["language"].(string)
	if !ok {
		language, _ = object(n.Metadata["language_info"])["name"].(string)
	}
	return strings.ToLower(language)
}

// HasTag reports whether the cell has a tag.
func (c *Cell) HasTag(tag string) bool {
	tags, _ := c.Metadata["tags"].([]any)
	return slices.Contains(tags, any(tag))
}

// Attachment returns a picture that is attached to a Markdown cell, as its MIME type and base64.
func (c *Cell) Attachment(name string) (mime, encoded string, ok bool) {
	forms := object(object(c.fields["attachments"])[name])
	for _, mime := range slices.Sorted(maps.Keys(forms)) {
		if encoded, ok = joinLines(forms[mime]); ok {
			return mime, encoded, true
		}
	}
	return "", "", false
}

// Add records an output of cell c as a front end would: text joins the text before it,
// and a display with an id replaces the content of all that have that id.
func (n *Notebook) Add(c *Cell, o Output) {
	if o.ID != "" {
		for _, other := range n.Cells {
			for i := range other.Outputs {
				if old := &other.Outputs[i]; old.ID == o.ID {
					old.Data, old.Metadata = o.Data, o.Metadata
				}
			}
		}
	}
	last := len(c.Outputs) - 1
	switch {
	case o.Type == Update:
	case o.Type == Stream && last >= 0 && c.Outputs[last].Type == Stream && c.Outputs[last].Name == o.Name:
		c.Outputs[last].Text += o.Text
	default:
		c.Outputs = append(c.Outputs, o)
	}
}

// Write writes the notebook, laid out as Jupyter does.
func (n *Notebook) Write(w io.Writer) error {
	if n.minor >= minorWithIDs {
		n.supplyIDs()
	}
	cells := make([]any, len(n.Cells))
	for i, c := range n.Cells {
		cells[i] = c.stored()
	}
	fields := maps.Clone(n.fields)
	fields["cells"], fields["metadata"], fields["nbformat"], fields["nbformat_minor"] = cells, n.Metadata, 4, n.minor
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(fields)
}

var validID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// supplyIDs gives an id to each cell whose own is missing, invalid or a repeat.
func (n *Notebook) supplyIDs() {
	taken := map[string]bool{}
	var lacking []*Cell
	for _, c := range n.Cells {
		id, _ := c.fields["id"].(string)
		if taken[id] || !validID.MatchString(id) {
			lacking = append(lacking, c)
		}
		taken[id] = true
	}
	for serial := 1; len(lacking) > 0; serial++ {
		if id := fmt.Sprint("cell-", serial); !taken[id] {
			lacking[0].fields = lacking[0].stored()
			lacking[0].fields["id"] = id
			lacking = lacking[1:]
		}
	}
}

func (c *Cell) stored() map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, c.fields)
	fields["cell_type"], fields["metadata"], fields["source"] = c.Type, c.Metadata, splitLines(c.Source)
	if c.Type != Code {
		delete(fields, "outputs")
		delete(fields, "execution_count")
		return fields
	}
	outputs := make([]any, len(c.Outputs))
	for i, o := range c.Outputs {
		stored := o.Fields()
		stored["output_type"] = o.Type
		if o.Type == Stream {
			stored["text"] = splitLines(o.Text)
		}
		outputs[i] = stored
	}
	fields["outputs"], fields["execution_count"] = outputs, nil
	if c.Count > 0 {
		fields["execution_count"] = c.Count
	}
	return fields
}

// LanguageInfo returns how Go is described in a notebook's metadata and in a kernel's account of itself.
func LanguageInfo() map[string]any {
	return map[string]any{
		"name": "go", "version": runtime.Version(), "mimetype": "text/x-go", "file_extension": ".go",
		"pygments_lexer": "go", "codemirror_mode": "go",
	}
}

// MarkAsGo records in the metadata the language that ran the notebook, and names our kernel if it names none.
func (n *Notebook) MarkAsGo() {
	info := object(n.Metadata["language_info"])
	maps.Copy(info, LanguageInfo())
	n.Metadata["language_info"] = info

	spec := object(n.Metadata["kernelspec"])
	if spec["name"] == nil {
		spec["name"], spec["language"] = "gopherscope", "go"
	}
	if spec["display_name"] == nil {
		spec["display_name"] = spec["name"]
	}
	n.Metadata["kernelspec"] = spec
}
