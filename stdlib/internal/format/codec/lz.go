package codec

// fastLZ decodes LZF, or BloscLZ, which adds longer and farther matches to it.
func fastLZ(dst, src []byte, blosc bool) ([]byte, error) {
	const (
		wide = 32 // what is copied of a short run, where there is room, since a fixed size is quicker
		far  = 1<<13 - 1
	)
	in, at := 0, 0
	for in < len(src) {
		code := int(src[in])
		if in++; code < 32 || blosc && at == 0 {
			n := code&31 + 1
			if in+wide <= len(src) && at+wide <= len(dst) {
				*(*[wide]byte)(dst[at : at+wide]) = [wide]byte(src[in : in+wide])
			} else if copy(dst[at:min(at+n, len(dst))], src[in:]) < n {
				return nil, errDamaged
			}
			in, at = in+n, at+n
			continue
		}
		n := code>>5 + 2
		for more := n == 9; more && in < len(src); in++ {
			n, more = n+int(src[in]), blosc && src[in] == 255
		}
		if in >= len(src) {
			return nil, errDamaged
		}
		back := (code&31)<<8 + int(src[in])
		if in++; blosc && back == far {
			if in += 2; in > len(src) {
				return nil, errDamaged
			}
			back += int(src[in-2])<<8 + int(src[in-1])
		}
		from, end := at-back-1, at+n
		if from < 0 || end > len(dst) {
			return nil, errDamaged
		} else if n <= 8 && n <= back+1 && at+8 <= len(dst) {
			*(*[8]byte)(dst[at : at+8]) = [8]byte(dst[from : from+8])
			at = end
		}
		for at < end {
			at += copy(dst[at:end], dst[from:at])
		}
	}
	return dst[:at], nil
}

// LZF is the step for h5py's own compression.
func LZF(dst, src []byte) ([]byte, error) { return fastLZ(dst, src, false) }

func bloscLZ(dst, src []byte) ([]byte, error) { return fastLZ(dst, src, true) }
