package shell

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

const (
	progressInterval = 100 * time.Millisecond
	progressPrefix   = "gopherscope-progress-"
	maxBars          = 8
	barWidth         = 20
)

// IsProgress reports whether o shows the progress of a cell's tasks. Its plain text has a line for each, outermost first.
func IsProgress(o ipynb.Output) bool { return strings.HasPrefix(o.ID, progressPrefix) }

// A progressDisplay shows all the tasks of a cell in one output: those that are running, or else the last to finish.
type progressDisplay struct {
	shell *Shell

	mu      sync.Mutex
	id      string
	running []progress.Update
	last    progress.Update
	shown   time.Time
	timer   *time.Timer // running while a change waits to be shown

	ended, failed bool // the cell has
}

func newProgressDisplay(s *Shell) *progressDisplay { return &progressDisplay{shell: s} }

func (p *progressDisplay) listen(u progress.Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	i, found := slices.BinarySearchFunc(p.running, u.ID, func(u progress.Update, id int64) int { return cmp.Compare(u.ID, id) })
	if found {
		p.running = slices.Delete(p.running, i, i+1)
	}
	if p.last = u; !u.Finished {
		p.running = slices.Insert(p.running, i, u)
	}
	if p.timer != nil {
		return
	}
	if wait := progressInterval - time.Since(p.shown); wait > 0 {
		p.timer = time.AfterFunc(wait, p.catchUp)
	} else {
		p.show()
	}
}

// end shows the last state, and ignores the tasks that outlive the cell.
func (p *progressDisplay) end(failed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended, p.failed = true, failed
	if p.timer != nil || failed && p.id != "" {
		p.show()
	}
}

func (p *progressDisplay) catchUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.show()
	}
}

func (p *progressDisplay) show() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if p.id == "" {
		p.id = progressPrefix + rand.Text()
	}
	tasks := p.running[:min(len(p.running), maxBars)]
	if len(tasks) == 0 {
		tasks = []progress.Update{p.last}
	}
	var lines, rows []string
	for _, u := range tasks {
		text, markup := bar(u, u.Finished && !p.failed)
		lines = append(lines, u.Label+" "+text+status(u))
		rows = append(rows, fmt.Sprintf("<div>%s %s %s</div>", html.EscapeString(u.Label), markup, html.EscapeString(status(u))))
	}
	p.shown = time.Now()
	p.shell.show(ipynb.Output{Type: ipynb.Update, ID: p.id, Data: map[string]any{
		"text/plain": strings.Join(lines, "\n"),
		"text/html":  strings.Join(rows, ""),
	}})
}

// bar draws how far a task has come. One that has succeeded is full, since it may have needed fewer steps than its limit.
func bar(u progress.Update, succeeded bool) (text, markup string) {
	done, total := min(max(u.Done, 0), u.Total), u.Total
	switch {
	case succeeded, u.Finished && total <= 0:
		done, total = 1, 1
	case total <= 0:
		return "", "<progress></progress>"
	}
	filled := barWidth * done / total
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + " ",
		fmt.Sprintf(`<progress value="%d" max="%d"></progress>`, done, total)
}

// status returns a task's count, rate and time left, or the time that it took.
func status(u progress.Update) string {
	if u.Finished {
		return fmt.Sprintf("%d %s in %s", u.Done, u.Unit, duration(u.Elapsed.Seconds()))
	}
	text := fmt.Sprintf("%d %s", u.Done, u.Unit)
	if u.Total > 0 {
		text = fmt.Sprintf("%d/%d %s", u.Done, u.Total, u.Unit)
	}
	if u.Done <= 0 || u.Elapsed <= 0 {
		return text
	}
	each := u.Elapsed.Seconds() / float64(u.Done)
	if each > 1 {
		text += ", " + duration(each) + " each"
	} else {
		text += ", " + threeDigits(1/each) + "/s"
	}
	if u.Total > u.Done {
		text += ", " + duration(each*float64(u.Total-u.Done)) + " left"
	}
	return text
}

// duration returns a time in seconds for reading.
func duration(seconds float64) string {
	whole := int(seconds + 0.5)
	switch {
	case whole >= 3600:
		return fmt.Sprintf("%d h %d min", whole/3600, whole/60%60)
	case whole >= 60:
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	}
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return threeDigits(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return threeDigits(seconds) + " ns"
}

func threeDigits(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}
