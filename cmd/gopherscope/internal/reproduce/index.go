package reproduce

import (
	"cmp"
	_ "embed" // for the page's template
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/cmd/gopherscope/internal/job"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/site"
	"github.com/gopherscope/gopherscope/notebooks"
)

//go:embed index.html
var layout string

// smallerValue names the value in which a notebook says how its sizes fall short of the paper's.
const smallerValue = "smaller_than_the_paper"

// A tally counts claims by their verdicts.
type tally struct{ Reproduced, Differ, NotTestable int }

func (t *tally) add(claims []output.Claim) {
	for _, c := range claims {
		switch c.Verdict {
		case "reproduced":
			t.Reproduced++
		case "differs":
			t.Differ++
		default:
			t.NotTestable++
		}
	}
}

func (t tally) String() string {
	differ := "differ"
	if t.Differ == 1 {
		differ = "differs"
	}
	return fmt.Sprintf("%d reproduced, %d %s, %d not testable", t.Reproduced, t.Differ, differ, t.NotTestable)
}

// A section is a paper's part of the first page.
type section struct {
	Name, Title, Citation string
	Ran                   bool // it has results and a page
	Results               output.Results
	Tally                 tally
	Picture               template.URL
	Remarks               []string
	Data                  string // the credit of the public data that it ran on
	DataPage              string // of the recipe's run on that data, if there was one
}

// readSection reads what a paper's run has left in dir.
func readSection(dir string, p paper) section {
	stem := filepath.Join(dir, p.name)
	notebook, _ := notebooks.Find(p.notebook())
	results, err := job.ReadResults(stem)
	s := section{Name: p.name, Title: cmp.Or(job.Outline(notebook).Title, p.name), Citation: p.citation, Ran: err == nil, Results: results}
	s.Tally.add(results.Claims)
	if picture, err := os.ReadFile(stem + job.PictureFile); err == nil {
		s.Picture = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(picture))
	}
	var smaller string
	if json.Unmarshal(results.Values[smallerValue], &smaller) == nil {
		s.Remarks = append(s.Remarks, "Smaller than the paper: "+smaller+".")
	}
	if _, err := job.ReadResults(stem + dataEnding); err == nil {
		s.Data, s.DataPage = p.data.credit, p.name+dataEnding+job.PageFile
	} else if len(results.Provenance.Inputs) > 0 {
		s.Data = p.data.credit
	}
	return s
}

func writeIndex(path string, sections []section) error {
	var total tally
	for _, s := range sections {
		total.add(s.Results.Claims)
	}
	return site.Write(path, layout, map[string]any{"Sections": sections, "Tally": total})
}
