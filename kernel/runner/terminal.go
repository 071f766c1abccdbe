package runner

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/gopherscope/gopherscope/kernel/internal/capture"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/kernel/internal/shell"
)

// logInterval is how often progress is written where it cannot be redrawn, as in a cluster's log.
const logInterval = 30 * time.Second

const eraseLine = "\r\x1b[K"

// A terminal shows a run as text. Write errors are ignored: a reader that has left, such as head, does not end the run.
type terminal struct {
	stdout, stderr io.Writer
	width          func() int // of standard error; 0 if it is not a terminal

	mu       sync.Mutex
	midLine  bool           // the cell's text has not ended its line
	drawn    bool           // a bar is on the screen
	progress string         // the cell's latest
	logged   time.Time      // when progress began or was last logged
	updating []ipynb.Output // the cell's other displays that may change, which are shown as it ends
}

func newTerminal(stdout, stderr *os.File) *terminal {
	return &terminal{stdout: stdout, stderr: stderr, width: func() int {
		width, _, err := term.GetSize(int(stderr.Fd()))
		switch {
		case err != nil, os.Getenv("TERM") == "dumb":
			return 0
		case width == 0: // a terminal that nobody has sized
			return 80
		}
		return width
	}}
}

func (t *terminal) show(o ipynb.Output) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text, _ := o.Form("text/plain")
	switch {
	case shell.IsProgress(o):
		t.drawProgress(text)
	case o.ID != "":
		t.updating = append(slices.DeleteFunc(t.updating, func(old ipynb.Output) bool { return old.ID == o.ID }), o)
	case o.Type == ipynb.Stream && o.Name == capture.Stderr:
		t.write(t.stderr, o.Text)
	case o.Type == ipynb.Stream:
		t.write(t.stdout, o.Text)
		t.midLine = !strings.HasSuffix(o.Text, "\n")
	default:
		t.writeLine(t.stdout, text)
	}
}

func (t *terminal) write(w io.Writer, text string) {
	if t.drawn {
		_, _ = io.WriteString(t.stderr, eraseLine)
	}
	t.drawn = false
	_, _ = io.WriteString(w, text)
}

func (t *terminal) writeLine(w io.Writer, text string) {
	if t.midLine && (w == t.stdout || t.width() > 0) {
		t.write(w, "\n")
		t.midLine = false
	}
	t.write(w, strings.TrimSuffix(text, "\n")+"\n")
}

func (t *terminal) drawProgress(text string) {
	if t.progress == "" {
		t.logged = time.Now()
	}
	t.progress = strings.ReplaceAll(text, "\n", " | ")
	switch width := t.width(); {
	case width == 0 && time.Since(t.logged) >= logInterval:
		t.writeLine(t.stderr, t.progress)
		t.logged = time.Now()
	case width > 0 && !t.midLine: // redrawing would erase an unended line
		line := []rune(t.progress)
		t.write(t.stderr, string(line[:min(len(line), width-1)]))
		t.drawn = true
	}
}

// endCell leaves the last state of what was changing.
func (t *terminal) endCell() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.drawn {
		t.writeLine(t.stderr, t.progress)
	}
	for _, o := range t.updating {
		text, _ := o.Form("text/plain")
		t.writeLine(t.stdout, text)
	}
	t.progress, t.updating = "", nil
}

func (t *terminal) printError(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.writeLine(t.stderr, text)
}
