package jpeg

import (
	"encoding/binary"
	"errors"
)

// zigzag gives the place in a block of each coefficient, in the order of the file.
var zigzag = func() (order [64]int) {
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i, k = i+1, k+1 {
			if order[k] = 8*i + diagonal - i; diagonal%2 == 0 {
				order[k] = 8*(diagonal-i) + i
			}
		}
	}
	return order
}()

func (d *decoder) quantisation(s []byte) error {
	for len(s) > 0 {
		size, steps := 1+int(s[0]>>4), new([64]int)
		if size > 2 || len(s) < 1+64*size {
			return errDamaged
		}
		for k := range steps {
			if steps[k] = int(s[1+k]); size == 2 {
				steps[k] = int(binary.BigEndian.Uint16(s[1+2*k:]))
			}
		}
		d.steps[s[0]&3], s = steps, s[1+64*size:]
	}
	return nil
}

// blocks decodes a scan of process 4 of T.81, annex F, and returns what follows it.
func (d *decoder) blocks(s scan, data []byte) ([]byte, error) {
	if d.components > 1 {
		return nil, errors.New("its 12-bit JPEG data is in colour, which DICOM does not allow")
	}
	differences, others, steps := d.tables[0][s.tables[0]>>4&3], d.tables[1][s.tables[0]&3], d.steps[d.stepsOf[0]]
	if differences == nil || others == nil || steps == nil {
		return nil, errDamaged
	}
	r, mean, count := &bitReader{data: data}, 0, 0
	for y := 0; y < d.height; y += 8 {
		for x := 0; x < d.width; x, count = x+8, count+1 {
			if d.interval > 0 && count == d.interval {
				r.restart()
				mean, count = 0, 0
			}
			var block [64]int
			mean += r.difference(differences)
			block[0] = mean * steps[0]
			r.coefficients(&block, others, steps)
			d.place(&block, y, x)
		}
		if err := r.err(); err != nil {
			return nil, err
		}
	}
	return r.rest(), nil
}

// coefficients reads all but the first of a block's. It keeps the reader's bits in registers while the codes are short.
func (r *bitReader) coefficients(block *[64]int, t *table, steps *[64]int) {
	for k := 1; k < 64; k++ {
		r.fillPlain()
		bits, count := r.bits, r.count
		for ; k < 64 && count >= quickBits+15; k++ {
			entry := int(t.quick[bits>>(64-quickBits)])
			size, length := entry&15, entry>>8
			if size == 0 || k+entry>>4&15 > 63 {
				break
			}
			k += entry >> 4 & 15
			value := bits << (length & 63)
			block[zigzag[k&63]&63] = (int(value>>((64-size)&63)) - ^(int(value)>>63)&(1<<size-1)) * steps[k&63]
			bits, count = value<<size, count-length-size
		}
		if r.bits, r.count = bits, count; k > 63 {
			return
		}
		entry := r.symbol(t)
		zeros, size := entry>>4, entry&15
		if size == 0 && zeros != 15 {
			return
		} else if k += zeros; k > 63 {
			r.damaged = true
			return
		}
		block[zigzag[k&63]&63] = r.signed(size) * steps[k&63]
	}
}

// place transforms a block back, and stores what lies within the picture.
func (d *decoder) place(block *[64]int, y, x int) {
	guard := 1 // bits that are kept between the passes; with places, they give the rounding of libjpeg
	if d.precision <= 8 {
		guard = 2
	}
	var across [64]int
	inverse(&across, block, places-guard)
	inverse(block, &across, places+guard+3)
	middle, top := 1<<(d.precision-1), 1<<d.precision-1
	for i := range min(8, d.height-y) {
		row := d.out[(y+i)*d.width+x:][:min(8, d.width-x)]
		for j, sample := range block[8*i:][:len(row)] {
			if sample += middle; uint(sample) > uint(top) {
				sample = min(max(sample, 0), top)
			}
			row[j] = uint16(sample)
		}
	}
}

// places is the number of binary places in the factors of inverse.
const places = 13

// inverse applies the inverse cosine transform of Loeffler, Ligtenberg and Moschytz (1989) to each column of src, and makes
// it a row of dst, with so many bits rounded off. Each factor is √2 times a sum of the cosines cK = cos(Kπ/16).
func inverse(dst, src *[64]int, drop int) {
	drop &= 63
	half := 1 << drop >> 1 // which rounds
	for i := range 8 {
		turn := (src[i+16] + src[i+48]) * 4433                 // c6
		near, far := turn+src[i+16]*6270, turn-src[i+48]*15137 // c2-c6, c2+c6
		sum := (src[i]+src[i+32])<<places + half
		difference := (src[i]-src[i+32])<<places + half

		a, b, c, d := src[i+8], src[i+24], src[i+40], src[i+56]
		all := (a + b + c + d) * 9633             // c3
		ad, bc := (a+d)*-7373, (b+c)*-20995       // c7-c3, -c1-c3
		bd, ac := all-(b+d)*16069, all-(a+c)*3196 // c3+c5, c3-c5
		a = a*12299 + ad + ac                     // c1+c3-c5-c7
		b = b*25172 + bc + bd                     // c1+c3+c5-c7
		c = c*16819 + bc + ac                     // c1+c3-c5+c7
		d = d*2446 + ad + bd                      // c3+c5-c1-c7

		row := (*[8]int)(dst[8*i:])
		row[0], row[7] = (sum+near+a)>>drop, (sum+near-a)>>drop
		row[1], row[6] = (difference+far+b)>>drop, (difference+far-b)>>drop
		row[2], row[5] = (difference-far+c)>>drop, (difference-far-c)>>drop
		row[3], row[4] = (sum-near+d)>>drop, (sum-near-d)>>drop
	}
}
