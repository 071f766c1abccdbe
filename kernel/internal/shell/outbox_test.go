package shell

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

// emitted returns what an outbox passes on for one cell. Time stands still unless the cell sleeps.
func emitted(t *testing.T, cell func(*outbox)) (outputs []ipynb.Output) {
	synctest.Test(t, func(*testing.T) {
		b := new(outbox)
		b.start(Listener{Output: func(o ipynb.Output) { outputs = append(outputs, o) }})
		cell(b)
		b.endText(false)
		b.flush()
	})
	return outputs
}

func streamText(outputs []ipynb.Output, stream string) string {
	var text strings.Builder
	for _, o := range outputs {
		if o.Type == ipynb.Stream && o.Name == stream {
			text.WriteString(o.Text)
		}
	}
	return text.String()
}

func TestCharactersAreNeverSplit(t *testing.T) {
	want := strings.Repeat("aµ界𝜎", 500)
	random := rand.New(rand.NewPCG(1, 2))
	outputs := emitted(t, func(b *outbox) {
		for rest := []byte(want); len(rest) > 0; time.Sleep(batchInterval) {
			n := min(1+random.IntN(7), len(rest))
			b.write("stdout", rest[:n])
			rest = rest[n:]
		}
	})
	for _, o := range outputs {
		if !utf8.ValidString(o.Text) {
			t.Fatalf("sent %q", o.Text)
		}
	}
	if streamText(outputs, "stdout") != want || len(outputs) < 500 {
		t.Errorf("the text changed, or was held back: %d outputs", len(outputs))
	}
}

func TestFloodIsCappedAndAccountedFor(t *testing.T) {
	written := 0
	outputs := emitted(t, func(b *outbox) {
		for i := range 500000 {
			line := fmt.Appendln(nil, "界", i)
			b.write("stdout", line)
			written += len(line)
		}
	})
	shown := streamText(outputs, "stdout")
	if len(shown) > maxText+tailLength || !utf8.ValidString(shown) || !strings.HasPrefix(shown, "界 0\n") || !strings.HasSuffix(shown, "界 499999\n") {
		t.Errorf("showed %d bytes, ending %q", len(shown), shown[len(shown)-20:])
	}
	if notices, want := streamText(outputs, "stderr"), fmt.Sprintf("[%d bytes left out]", written-len(shown)); !strings.Contains(notices, want) {
		t.Errorf("said %q, want %q", notices, want)
	}
}

func TestAlternatingStreamsMakeFewMessages(t *testing.T) {
	const lines = 10 * maxAlternations
	outputs := emitted(t, func(b *outbox) {
		for range lines {
			b.write("stdout", []byte("o"))
			b.write("stderr", []byte("e"))
		}
	})
	if len(outputs) > maxAlternations+2 || len(streamText(outputs, "stdout")) != lines || len(streamText(outputs, "stderr")) != lines {
		t.Errorf("%d messages, or text was lost", len(outputs))
	}
}

func TestUpdatesAreThinnedButTheLastIsKept(t *testing.T) {
	outputs := emitted(t, func(b *outbox) {
		for i := range 1000 {
			b.add(ipynb.Output{Type: ipynb.Update, ID: "x", Data: map[string]any{"text/plain": fmt.Sprint(i)}})
			time.Sleep(time.Millisecond)
		}
	})
	last := outputs[len(outputs)-1]
	if len(outputs) > 21 || outputs[0].Type != ipynb.Display || last.Type != ipynb.Update || last.Data["text/plain"] != "999" {
		t.Errorf("got %v", outputs)
	}
}

func TestDisplaysAreCappedButResultsAreNot(t *testing.T) {
	outputs := emitted(t, func(b *outbox) {
		for range 2 * maxDisplays {
			b.add(plain("x"))
		}
		b.add(ipynb.Output{Type: ipynb.Display, Data: map[string]any{output.ValueType: "kept"}})
	})
	if len(outputs) != maxDisplays+2 || !strings.Contains(outputs[maxDisplays].Text, "left out") || outputs[maxDisplays+1].Data[output.ValueType] != "kept" {
		t.Errorf("got %d outputs", len(outputs))
	}
}

func TestProgressStatus(t *testing.T) {
	for want, u := range map[string]progress.Update{
		"0/60 steps":                              {Total: 60},
		"20/60 steps, 40/s, 1 s left":             {Done: 20, Total: 60, Elapsed: time.Second / 2},
		"2/100 steps, 45 s each, 1 h 13 min left": {Done: 2, Total: 100, Elapsed: 90 * time.Second},
		"5000 steps, 2500/s":                      {Done: 5000, Elapsed: 2 * time.Second},
		"37 steps in 1.25 ms":                     {Done: 37, Total: 60, Elapsed: 1250 * time.Microsecond, Finished: true},
	} {
		if u.Unit = "steps"; status(u) != want {
			t.Errorf("got %q, want %q", status(u), want)
		}
	}
}

func TestMuchTextWaitsForABrowserAndIsCutShortByAStop(t *testing.T) {
	text := strings.Repeat("a line of é\n", 100_000) + "last\n"
	for _, stopped := range []bool{false, true} {
		var (
			b   outbox
			got strings.Builder
		)
		b.start(Listener{Paced: true, Output: func(o ipynb.Output) { got.WriteString(o.Text + o.ID) }})
		b.write("stdout", []byte(text))
		b.mu.Lock()
		b.cell.sent = time.Now().Add(time.Hour) // however slow this test is, the text is not due
		b.mu.Unlock()
		b.tick()
		early := got.Len()
		b.endText(stopped)
		b.flush()
		if early > promptText || early < promptText-1 || !strings.HasSuffix(got.String(), "last\n") || (got.String() == text) == stopped || stopped && got.Len() > 2*promptText {
			t.Errorf("stopped %v: %d bytes came at once, and %d in all", stopped, early, got.Len())
		}
	}
}
