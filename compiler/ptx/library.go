package ptx

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/cuda/launch"
)

// item returns the text of a function or a table that cuda/src/math.cu was compiled to, or "".
func item(name string) string {
	for _, kind := range [][2]string{{"(\n", "\n}\n"}, {"[", "\n"}} {
		if i := strings.Index(launch.MathPTX, " "+name+kind[0]); i >= 0 {
			text := launch.MathPTX[strings.LastIndexByte(launch.MathPTX[:i], '\n')+1:]
			return strings.TrimPrefix(text[:strings.Index(text, kind[1])+len(kind[1])], ".visible ")
		}
	}
	return ""
}

var helper = regexp.MustCompile(`__(?:internal|cudart)_\w+`)

// library returns the text of some functions, each after what it uses.
func library(names []string) string {
	var seen []string
	var all strings.Builder
	var add func(name string)
	add = func(name string) {
		if slices.Contains(seen, name) || strings.Contains(name, "_param_") {
			return
		}
		seen = append(seen, name)
		text := item(name)
		for _, used := range helper.FindAllString(text, -1) {
			add(used)
		}
		all.WriteString(text)
	}
	for _, name := range names {
		add(name)
	}
	return all.String()
}
