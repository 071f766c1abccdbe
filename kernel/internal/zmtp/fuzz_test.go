package zmtp

import (
	"bufio"
	"bytes"
	"slices"
	"testing"
)

// FuzzFrames checks that a message which is read is read alike once it is encoded again.
func FuzzFrames(f *testing.F) {
	f.Add(slices.Concat(encodeReady(Router), encodeMessage([][]byte{[]byte("id"), make([]byte, 300)})))
	f.Fuzz(func(t *testing.T, data []byte) {
		read := func(data []byte) ([][]byte, error) {
			return readMessage(bufio.NewReader(bytes.NewReader(data)), func(_ string, properties []byte) { _, _ = identityIn(properties) })
		}
		if frames, err := read(data); err == nil {
			if again, err := read(encodeMessage(frames)); err != nil || !slices.EqualFunc(frames, again, bytes.Equal) {
				t.Errorf("%q became %q, %v", frames, again, err)
			}
		}
	})
}
