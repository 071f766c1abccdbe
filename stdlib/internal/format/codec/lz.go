package codec

// repeat appends n bytes from so far back to out, within its capacity.
func repeat(out []byte, back, n int) ([]byte, error) {
	at := len(out)
	if back > at || n > cap(out)-at {
		return nil, errDamaged
	}
	out = out[:at+n]
	if n <= 16 && back >= 16 && at+16 <= cap(out) {
		*(*[16]byte)(out[at : at+16]) = [16]byte(out[at-back:])
		return out, nil
	}
	for from := at - back; at < len(out); {
		at += copy(out[at:], out[from:at])
	}
	return out, nil
}

// fastLZ decodes LZF, or BloscLZ, which adds longer and farther matches to it.
func fastLZ(dst, src []byte, blosc bool) (out []byte, err error) {
	out = dst[:0:len(dst)]
	next := func() int {
		if len(src) == 0 {
			err = errDamaged
			return 0
		}
		b := src[0]
		src = src[1:]
		return int(b)
	}
	for len(src) > 0 && err == nil {
		code := next()
		if blosc && len(out) == 0 {
			code &= 31
		}
		if at, n := len(out), code+1; code < 32 {
			if n > len(src) || n > cap(out)-at {
				return nil, errDamaged
			} else if len(src) >= 32 && at+32 <= cap(out) {
				*(*[32]byte)(out[at : at+32]) = [32]byte(src)
			} else {
				copy(out[at:at+n], src)
			}
			out, src = out[:at+n], src[n:]
			continue
		}
		n := code >> 5
		for more := n == 7; more; {
			b := next()
			n, more = n+b, blosc && b == 255
		}
		const far = 1<<13 - 1
		back := (code&31)<<8 + next()
		if blosc && back == far {
			back += next()<<8 + next()
		}
		if err == nil {
			out, err = repeat(out, back+1, n+2)
		}
	}
	return out, err
}

// LZF is the step for h5py's own compression.
func LZF(dst, src []byte) ([]byte, error) { return fastLZ(dst, src, false) }

func bloscLZ(dst, src []byte) ([]byte, error) { return fastLZ(dst, src, true) }
