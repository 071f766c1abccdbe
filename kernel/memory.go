package kernel

import (
	"cmp"
	"regexp"
	"runtime/debug"
	"slices"

	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/kernel/internal/measure"
)

var outOfMemory = regexp.MustCompile(`out of (host |device )?memory: `)

// explainMemory adds the largest variables to the error of a cell that ran out of memory, on either device.
func (s *Session) explainMemory(e *Error) {
	if !outOfMemory.MatchString(e.Message) {
		return
	}
	const mostListed = 3
	core.Postpone(s.due(nil)...) // or the next cell would fail for them
	debug.FreeOSMemory()
	type entry struct {
		text  string
		bytes int
	}
	var all []entry
	for _, v := range s.Variables() {
		size := measure.Of(v.Value)
		if bytes := size.Bytes - size.Pending; bytes >= memory.Large {
			text := v.Name + " " + numeric.ByteSize(bytes)
			if slices.Contains(size.Devices, "cuda") {
				text += " on cuda"
			}
			all = append(all, entry{text, bytes})
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(b.bytes, a.bytes) })
	e.Message += "; the variables are kept"
	for i, v := range all[:min(len(all), mostListed)] {
		if i == 0 {
			e.Message += ", and the largest are " + v.text
		} else {
			e.Message += ", " + v.text
		}
	}
}
