package gpu

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Pass is one trip through memory.
type Pass struct {
	Operations    []string // each that it has, once; none if it only moves or fills
	DType         DType    // of its first result
	Shape         []int
	Read, Written int           // bytes
	Time          time.Duration // until the device was idle, without Compiling
	Compiling     time.Duration // of its code and that of the passes computed with it, unless that was there already
}

// An Explanation is the passes that some work took.
type Explanation struct {
	Passes []Pass
	Time   time.Duration // of all the work, with what is no pass: filters, transforms, copies between devices and Go
}

// Explain calls f, computes the results that it leaves unread, and returns the passes that were needed.
// It waits for each pass in order to time it, so short ones take longer than they otherwise would.
func Explain(f func()) *Explanation {
	Default().Wait()
	e, start := &Explanation{}, time.Now()
	for _, p := range core.Record(func() { f(); Default().Wait() }) {
		e.Passes = append(e.Passes, Pass{p.Work, DType(p.Type), append([]int{}, p.Shape...), p.Read, p.Written, p.Time, p.Compiling})
	}
	e.Time = time.Since(start)
	return e
}

// String returns a row for each of the first passes, and the totals.
func (e *Explanation) String() string {
	const mostRows = 40
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	ms := func(t time.Duration) string { return fmt.Sprintf("%.3f ms", t.Seconds()*1e3) }
	fmt.Fprintln(table, "pass\tresult\tread\twritten\ttime\tGB/s\toperations")
	var total Pass
	for i, p := range e.Passes {
		total.Read, total.Written, total.Time, total.Compiling = total.Read+p.Read, total.Written+p.Written, total.Time+p.Time, total.Compiling+p.Compiling
		if i < mostRows {
			fmt.Fprintf(table, "%d\t%v %v\t%s\t%s\t%s\t%.0f\t%s\n", i+1, p.DType, p.Shape, numeric.ByteSize(p.Read), numeric.ByteSize(p.Written),
				ms(p.Time), float64(p.Read+p.Written)/float64(max(p.Time, 1)), cmp.Or(strings.Join(p.Operations, " "), "copy"))
		}
	}
	table.Flush()
	fmt.Fprintf(&text, "passes: %d, which moved %s in %s; compiling: %s; other work: %s",
		len(e.Passes), numeric.ByteSize(total.Read+total.Written), ms(total.Time), ms(total.Compiling), ms(e.Time-total.Time-total.Compiling))
	return text.String()
}
