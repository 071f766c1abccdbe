package shell

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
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
	maxDiverted     = 8 << 10

	// JupyterLab lays out all of a cell's text again for each part that comes, and takes no click meanwhile. So after
	// promptText bytes, text waits a second for each pacedText bytes that the cell has printed.
	promptText = 32 << 10
	pacedText  = 50 << 10
)

// An outbox batches and caps the output of cells.
type outbox struct {
	mu       sync.Mutex
	listener Listener
	queue    []*entry
	timer    *time.Timer       // running while the queue is not empty
	unended  map[string][]byte // by stream, the start of a character whose end is still to come
	cell     usage

	diverted *strings.Builder // if set, it takes the text
	muted    bool             // other outputs give only their text
}

// An entry is a queued output. A stream's text gathers in text.
type entry struct {
	ipynb.Output
	text []byte
}

// usage is what the current cell has spent of its allowances.
type usage struct {
	text, alternations, displays, displayBytes int

	sent   time.Time       // when text last went
	ids    map[string]bool // of the displays it has shown
	beyond int             // bytes of text past maxText
	tail   []byte          // the end of that text
}

// start begins a cell. What is queued still belongs to the one before.
func (b *outbox) start(l Listener) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.flushLocked()
	b.listener, b.cell, b.diverted = l, usage{}, nil
}

// divert has text go to a builder, until restore is called or the next cell starts.
func (b *outbox) divert(to *strings.Builder) (restore func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.diverted = to
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.diverted == to {
			b.diverted = nil
		}
	}
}

func (b *outbox) mute(on bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.muted = on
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
	if b.diverted != nil {
		if room := maxDiverted - b.diverted.Len(); room > 0 && len(data) >= room {
			b.diverted.WriteString(string(data[:wholeCharacters(data[:room])]) + "\n[The rest is left out.]")
		} else if room > 0 {
			b.diverted.Write(data)
		}
		return
	}
	if b.listener.Live != nil {
		b.listener.Live(ipynb.Output{Type: ipynb.Stream, Name: stream, Text: string(data)})
	}
	if prompt := promptText - b.cell.text; b.listener.Paced && prompt > 0 && prompt <= len(data) {
		prompt = wholeCharacters(data[:prompt])
		b.queueText(stream, data[:prompt])
		b.flushLocked()
		b.cell.text, data = b.cell.text+prompt, data[prompt:]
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
	if b.muted {
		text, _ := o.Form("text/plain")
		b.writeWhole(capture.Stdout, []byte(text+"\n"))
		return
	}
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
		b.timer = time.AfterFunc(batchInterval, b.tick)
	}
}

// tick sends what is queued, unless it is text that must wait. Updates have no place in the order, and never wait.
func (b *outbox) tick() {
	b.mu.Lock()
	defer b.mu.Unlock()
	wait := time.Duration(b.cell.text) * time.Second / pacedText
	if !b.pacing() || time.Since(b.cell.sent) >= wait {
		b.flushLocked()
		return
	}
	var text, updates []*entry
	for _, e := range b.queue {
		if e.Type == ipynb.Stream {
			text = append(text, e)
		} else {
			updates = append(updates, e)
		}
	}
	b.queue = updates
	b.flushLocked()
	for _, e := range text {
		b.enqueue(e)
	}
}

// pacing reports whether the cell has printed so much that its text waits, and no display is queued behind that.
func (b *outbox) pacing() bool {
	return b.listener.Paced && b.cell.text > promptText &&
		!slices.ContainsFunc(b.queue, func(e *entry) bool { return e.Type != ipynb.Stream && e.Type != ipynb.Update })
}

// dropWaiting counts the text that waits as beyond the cell's allowance, if there is much, so that only its end is shown.
func (b *outbox) dropWaiting() {
	var waiting []byte
	for _, e := range b.queue {
		waiting = append(waiting, e.text...)
	}
	if b.pacing() && len(waiting) > promptText {
		b.queue = slices.DeleteFunc(b.queue, func(e *entry) bool { return e.Type == ipynb.Stream })
		b.cell.beyond, b.cell.tail = b.cell.beyond+len(waiting), append(waiting, b.cell.tail...)
		b.notice("\n")
	}
}

// endText queues the text that was held back, as the cell ends. Whoever has stopped a cell does not wait for all of it.
func (b *outbox) endText(stopped bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if stopped {
		b.dropWaiting()
	}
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
			e.Text, b.cell.sent = string(e.text), time.Now()
		}
		if b.listener.Output != nil {
			b.listener.Output(e.Output)
		}
	}
	b.queue, b.timer = nil, nil
}
