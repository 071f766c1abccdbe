package jpeg

// lossless decodes a scan of process 14 of T.81, annex H, and returns what follows it.
func (d *decoder) lossless(s scan, data []byte) ([]byte, error) {
	predictor, shift, tables := s.first, s.shift, make([]*table, len(s.components))
	for k, choice := range s.tables {
		if tables[k] = d.tables[0][choice>>4&3]; tables[k] == nil {
			return nil, errDamaged
		}
	}
	if predictor < 1 || predictor > 7 || d.interval%d.width != 0 {
		return nil, errDamaged
	}
	r := &bitReader{data: data}
	left, up := d.components, d.components*d.width
	for y, top := 0, 0; y < d.height; y++ {
		if d.interval > 0 && y-top == d.interval/d.width {
			r.restart()
			top = y
		}
		for x := range d.width {
			for k, c := range s.components {
				i := y*up + x*left + c
				var guess int
				switch {
				case y == top && x == 0:
					guess = 1 << (d.precision - shift - 1)
				case y == top:
					guess = int(d.out[i-left])
				case x == 0:
					guess = int(d.out[i-up])
				default:
					guess = predict(predictor, int(d.out[i-left]), int(d.out[i-up]), int(d.out[i-up-left]))
				}
				d.out[i] = uint16(guess + r.difference(tables[k]))
			}
		}
		if err := r.err(); err != nil {
			return nil, err
		}
	}
	return r.rest(), nil
}

// predict is table H.1, for the samples to the left, above, and above to the left.
func predict(predictor, a, b, c int) int {
	switch predictor {
	case 1:
		return a
	case 2:
		return b
	case 3:
		return c
	case 4:
		return a + b - c
	case 5:
		return a + (b-c)>>1
	case 6:
		return b + (a-c)>>1
	}
	return (a + b) >> 1
}
