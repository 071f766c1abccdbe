// Package viewer writes interactive views as HTML that needs no extension, no network and no kernel.
// Each holds a still picture, which stays where its script may not run.
package viewer

import (
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
)

//go:embed *.js viewer.css
var files embed.FS

// A Kind names a viewer's script.
type Kind string

// The viewers.
const (
	Planes Kind = "planes"
	Solid  Kind = "solid"
	Mesh   Kind = "mesh"
	Video  Kind = "video"

	Controls Kind = "controls" // has no still picture
)

// Settings are what a viewer's script is started with. Each script says what it reads.
type Settings = map[string]any

var (
	importLine = regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./(\w+)\.js";\n`)
	notNeeded  = regexp.MustCompile(`(?m)^export |^\s*(//|/?\*).*\n|^ +`)
)

// script returns a module with those that it imports before it, as one plain script.
func script(name string, included map[string]bool) string {
	if included[name] {
		return ""
	}
	included[name] = true
	source, err := files.ReadFile(name + ".js")
	if err != nil {
		panic(err)
	}
	var text string
	for _, m := range importLine.FindAllSubmatch(source, -1) {
		text += script(string(m[1]), included)
	}
	return text + notNeeded.ReplaceAllString(importLine.ReplaceAllString(string(source), ""), "")
}

// A Still is the JPEG picture that stands in for a viewer.
type Still struct {
	JPEG        []byte
	Width       int // in pixels of the page
	Description string
}

// HTML returns a viewer. Its settings are written as JSON, in which no text can end the script.
func HTML(kind Kind, settings Settings, still Still) string {
	style, _ := files.ReadFile("viewer.css") // it is built in
	arguments, err := json.Marshal([]any{string(style), settings})
	if err != nil {
		panic(fmt.Errorf("show: %w", err))
	}
	picture := ""
	if still.JPEG != nil {
		picture = fmt.Sprintf(`<img width="%d" alt="%s" src="data:image/jpeg;base64,%s">`,
			still.Width, html.EscapeString(strings.ToValidUTF8(still.Description, "")), base64.StdEncoding.EncodeToString(still.JPEG))
	}
	return fmt.Sprintf(`<div class="gopherscope-%s">%s`+
		"<script>(() => {\n\"use strict\";\n%sstart(document.currentScript.parentElement, build, ...%s);\n})();</script></div>",
		kind, picture, script(string(kind), map[string]bool{}), arguments)
}

// Fit returns what build makes of nearly the largest fraction of the data, up to most, that takes at most budget bytes.
// It tries the fraction first before any other, and supposes that size grows about in proportion.
func Fit(budget int, first, most float64, build func(fraction float64) string) string {
	const aim, enough, mostGrowths, mostTries = 0.93, 0.8, 2, 30
	var best, made string
	for fraction, growths, try := min(first, most), 0, 0; try < mostTries; try++ {
		made = build(fraction)
		share := float64(len(made)) / float64(budget)
		if share <= 1 {
			if best = made; fraction == most || share > enough || growths >= mostGrowths {
				break
			}
			growths++
		} else if best != "" {
			growths = mostGrowths
		}
		fraction = min(most, fraction*aim/share/(1+float64(try/4)))
	}
	if best == "" {
		return made
	}
	return best
}
