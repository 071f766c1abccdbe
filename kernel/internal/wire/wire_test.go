package wire

import (
	"bytes"
	"slices"
	"testing"
)

func TestOnlyAnUntouchedMessageIsReadAndOnlyOnce(t *testing.T) {
	c, _ := New("key", "hmac-sha256")
	frames, err := c.Encode([][]byte{[]byte("route")}, nil, "ping", map[string]int{"n": 1})
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(frames); i++ {
		changed := slices.Clone(frames)
		changed[i] = append(bytes.Clone(frames[i]), ' ')
		if _, err := c.Decode(changed); err == nil {
			t.Errorf("accepted with frame %d changed", i)
		}
		if _, err := c.Decode(frames[:i]); err == nil {
			t.Errorf("accepted with only %d frames", i)
		}
	}
	other, _ := New("another key", "hmac-sha256")
	if _, err := other.Decode(frames); err == nil {
		t.Error("accepted under another key")
	}
	r, err := c.Decode(frames)
	if err != nil || r.Type != "ping" || string(r.Content) != `{"n":1}` || string(r.Route[0]) != "route" {
		t.Errorf("got %+v, %v", r, err)
	}
	if _, err := c.Decode(frames); err == nil {
		t.Error("accepted a replay")
	}
}

func TestSignatureIsHMACOfTheParts(t *testing.T) {
	c, _ := New("Jefe", "hmac-sha256")
	got := c.sign(bytes.SplitAfter([]byte("what do ya want for nothing?"), []byte(" ")))
	if want := "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"; string(got) != want { // RFC 4231, case 2
		t.Errorf("got %s", got)
	}
}

func TestUnknownSchemeIsRefused(t *testing.T) {
	if _, err := New("key", "hmac-md5"); err == nil {
		t.Error("accepted")
	}
}
