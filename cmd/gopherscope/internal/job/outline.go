package job

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// coverTag marks the cell whose picture stands for a notebook.
const coverTag = "cover"

// A Summary is what a list of runs needs to know of a notebook.
type Summary struct {
	Title   string // its first heading
	Code    string // a hash of its code, which outputs and prose do not change
	Picture []byte // the first PNG of the cell tagged "cover", or else of any cell; nil if there is none

	// Outputs are the parameters that name what it writes, as its cells' metadata lists them.
	Outputs []string
}

// text is a string that a notebook stores whole or as a list of lines.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = text(strings.Join(lines, ""))
	return nil
}

// Outline summarises the text of a notebook. Of one that it cannot read as plain JSON it gives only a hash.
func Outline(notebook []byte) (s Summary) {
	var stored struct {
		Cells []struct {
			Type     string `json:"cell_type"`
			Source   text
			Metadata struct {
				Tags        []string
				Gopherscope struct{ Outputs []string }
			}
			Outputs []struct {
				Data struct {
					PNG text `json:"image/png"`
				}
			}
		}
	}
	if json.NewDecoder(transform.NewReader(bytes.NewReader(notebook), unicode.BOMOverride(transform.Nop))).Decode(&stored) != nil {
		return Summary{Code: fmt.Sprintf("%x", sha256.Sum256(notebook))}
	}
	code, covered := sha256.New(), false
	for _, c := range stored.Cells {
		if c.Type == "code" {
			fmt.Fprintf(code, "%q%q", c.Source, c.Metadata.Tags)
		} else if title, ok := strings.CutPrefix(string(c.Source), "# "); ok && s.Title == "" {
			s.Title, _, _ = strings.Cut(title, "\n")
		}
		s.Outputs = append(s.Outputs, c.Metadata.Gopherscope.Outputs...)
		cover := slices.Contains(c.Metadata.Tags, coverTag)
		for _, o := range c.Outputs {
			if o.Data.PNG != "" && (s.Picture == nil || cover && !covered) {
				s.Picture, _ = base64.StdEncoding.DecodeString(string(o.Data.PNG)) // the runner wrote it
				covered = cover
			}
		}
	}
	s.Code = fmt.Sprintf("%x", code.Sum(nil))
	return s
}
