package comm

import (
	"encoding/json"
	"strconv"
	"testing"
)

func TestFrontEndsCannotPileUpComms(t *testing.T) {
	var heard []string
	Listen("known", func(c *Comm, _ json.RawMessage) { heard = append(heard, c.ID) })
	Deliver("comm_open", Message{ID: "stray", Target: "unknown"})
	for i := range mostAccepted + 1 {
		Deliver("comm_open", Message{ID: strconv.Itoa(i), Target: "known"})
	}
	for _, id := range []string{"stray", "0", "1"} {
		Deliver("comm_msg", Message{ID: id})
	}
	if open := len(List("")); open != mostAccepted || len(heard) != 1 || heard[0] != "1" {
		t.Errorf("%d comms are open, and %q were heard", open, heard)
	}
	for _, c := range List("") {
		c.Close()
	}
}

func TestReplaceMarksLeavesALineThatWasEdited(t *testing.T) {
	for _, c := range []struct{ code, old, text, want string }{
		{"f()", "", "new", "%marks a new\nf()"},
		{"%marks ab x\n  %marks a  old  one\nf()", "old one", "new", "%marks ab x\n%marks a new\nf()"},
		{"%marks a old\nf()", "old", "", "f()"},
		{"%marks a edited\nf()", "old", "new", "%marks a edited\nf()"},
		{"f()", "old", "new", "f()"},
	} {
		if got := ReplaceMarks(c.code, "a", c.old, c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.code, got, c.want)
		}
	}
}
