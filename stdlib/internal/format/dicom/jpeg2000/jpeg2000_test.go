package jpeg2000

import "testing"

// FuzzParse tries the one part that is ours. Package format tests whole pictures against OpenJPEG.
func FuzzParse(f *testing.F) {
	const header = start + "\x00\x29\x00\x00\x00\x00\x00\x03\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00" +
		"\x00\x00\x00\x03\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x8b\x01\x01" + end
	if p, err := Parse([]byte(header), 2, 3, 1); err != nil || !p.signed || p.Precision != 12 {
		f.Fatalf("got %+v and %v; want 12 bits with a sign", p, err)
	}
	f.Add([]byte(header))
	f.Add([]byte(signature + "jp2c" + header))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := Parse(data, 2, 3, 1); err == nil && (p.height != 2 || p.width != 3 || p.Precision > 8*p.t.Size()) {
			t.Errorf("%+v passes for a picture of 2 by 3", p)
		}
	})
}
