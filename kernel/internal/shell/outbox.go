package shell

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel/internal/capture"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

// Jupyter's server stops forwarding once three seconds hold 3,000 messages or 3 MB of text, and a browser slows down
// long before. So output goes in batches, and each cell has these allowances.
const (
	batchInterval = 50 * time.Millisecond

	maxText         = 2 << 20
	tailLength      = 4 << 10 // of the text beyond maxText, this much of the end is shown
	maxAlternations = 500     // between the two streams; beyond it, a batch has one message for each
	maxDisplays     = 2000
	maxDisplayBytes = 256 << 20
)

// An outbox batches and caps the output of cells.
type outbox struct {
	mu       sync.Mutex
	listener Listener
	queue    []*entry
	timer    *time.Timer       // running while the queue is not empty
	unended  map[string][]byte // by stream, the start of a character whose end is still to come
	cell     usage
}

// An entry is a queued output. A stream's text gathers in text.
type entry struct {
	ipynb.Output
	text []byte
}

// usage is what the current cell has spent of its allowances.
type usage struct {
	text, alternations, displays, displayBytes int

	ids    map[string]bool // of the displays it has shown
	beyond int             // bytes of text past maxText
	tail   []byte          // the end of that text
}

// start begins a cell. What is queued still belongs to the one before.
func (b *outbox) start(l Listener) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.flushLocked()
	b.listener, b.cell = l, usage{}
}

// write queues text, never splitting a character between two outputs.
func (b *outbox) write(stream string, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unended == nil {
		b.unended = map[string][]byte{}
	}
	data = append(b.unended[stream], data...)
	whole := wholeCharacters(data)
	data, b.unended[stream] = data[:whole], slices.Clone(data[whole:])
	b.writeWhole(stream, data)
}

func (b *outbox) writeWhole(stream string, data []byte) {
	if len(data) == 0 {
		return
	}
	if b.listener.Live != nil {
		b.listener.Live(ipynb.Output{Type: ipynb.Stream, Name: stream, Text: string(data)})
	}
	room := maxText - b.cell.text
	b.cell.text += len(data)
	if len(data) <= room {
		b.queueText(stream, data)
		return
	}
	if room >= 0 {
		room = wholeCharacters(data[:room])
		b.queueText(stream, data[:room])
		b.notice("\n[This cell has printed more than %d MB. Only the end of the rest will be shown.]\n", maxText>>20)
		data = data[room:]
	}
	b.cell.beyond += len(data)
	if b.cell.tail = append(b.cell.tail, data...); len(b.cell.tail) > 16*tailLength {
		b.cell.tail = slices.Clone(b.cell.tail[len(b.cell.tail)-2*tailLength:])
	}
}

// wholeCharacters returns the length of data without a UTF-8 character that is cut off at its end.
func wholeCharacters(data []byte) int {
	for i := len(data) - 1; i >= max(0, len(data)-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return i
		}
	}
	return len(data)
}

func (b *outbox) notice(format string, args ...any) {
	b.queueText(capture.Stderr, fmt.Appendf(nil, format, args...))
}

func (b *outbox) queueText(stream string, data []byte) {
	if len(data) == 0 {
		return
	}
	for _, e := range slices.Backward(b.queue) {
		if e.Type == ipynb.Update {
			continue // it has no place of its own
		}
		if e.Type == ipynb.Stream && e.Name == stream {
			e.text = append(e.text, data...)
			return
		}
		if e.Type != ipynb.Stream || b.cell.alternations < maxAlternations {
			b.cell.alternations++
			break
		}
	}
	b.enqueue(&entry{ipynb.Output{Type: ipynb.Stream, Name: stream}, slices.Clone(data)})
}

// add queues an output other than text. An Update whose id is new to the cell becomes a Display.
func (b *outbox) add(o ipynb.Output) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if o.Type == ipynb.Update && !b.cell.ids[o.ID] {
		o.Type = ipynb.Display
	}
	if b.listener.Live != nil {
		b.listener.Live(o)
	}
	if o.Type == ipynb.Display && !b.admit(o) {
		return
	}
	if o.Type == ipynb.Update {
		for _, e := range slices.Backward(b.queue) {
			if e.ID == o.ID {
				e.Data, e.Metadata = o.Data, o.Metadata
				return
			}
		}
	}
	b.enqueue(&entry{Output: o})
}

// admit reports whether the cell may show another display. Results are the point of a run, and are never left out.
func (b *outbox) admit(o ipynb.Output) bool {
	if o.Data[output.ValueType] != nil || o.Data[output.ClaimType] != nil {
		return true
	}
	u := &b.cell
	if u.displays > maxDisplays {
		return false
	}
	if u.displays == maxDisplays || u.displayBytes > maxDisplayBytes {
		u.displays = maxDisplays + 1
		b.notice("[A cell shows at most %d outputs or %d MB. The rest are left out; display.Update reuses one output.]\n",
			maxDisplays, maxDisplayBytes>>20)
		return false
	}
	u.displays, u.displayBytes = u.displays+1, u.displayBytes+o.Size()
	if u.ids == nil {
		u.ids = map[string]bool{}
	}
	u.ids[o.ID] = true
	return true
}

func (b *outbox) enqueue(e *entry) {
	if b.queue = append(b.queue, e); b.timer == nil {
		b.timer = time.AfterFunc(batchInterval, b.flush)
	}
}

// endText queues the text that was held back, as the cell ends.
func (b *outbox) endText() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for stream, data := range b.unended {
		b.writeWhole(stream, data)
	}
	clear(b.unended)
	tail := b.cell.tail
	if len(tail) > tailLength {
		tail = tail[len(tail)-tailLength:]
		if _, lines, _ := bytes.Cut(tail, []byte("\n")); len(lines) > 0 {
			tail = lines
		}
		tail = bytes.ToValidUTF8(tail, nil)
		b.notice("[%d bytes left out]\n", b.cell.beyond-len(tail))
	}
	b.queueText(capture.Stdout, tail)
	b.cell.tail = nil
}

func (b *outbox) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.flushLocked()
}

func (b *outbox) flushLocked() {
	if b.timer != nil {
		b.timer.Stop()
	}
	for _, e := range b.queue {
		if e.Type == ipynb.Stream {
			e.Text = string(e.text)
		}
		if b.listener.Output != nil {
			b.listener.Output(e.Output)
		}
	}
	b.queue, b.timer = nil, nil
}
