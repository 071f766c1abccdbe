package jpeg

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// presets are the parameters of JPEG-LS that a file may set. Zero stands for the default.
type presets struct {
	top        int    // MAXVAL
	thresholds [3]int // T1, T2, T3
	reset      int
}

func (p *presets) read(s []byte) error {
	if len(s) > 0 && s[0] != 1 {
		return errors.New("its JPEG-LS data has a table of values or an oversized frame, which DICOM does not allow")
	} else if len(s) < 11 {
		return errDamaged
	}
	word := func(i int) int { return int(binary.BigEndian.Uint16(s[1+2*i:])) }
	*p = presets{word(0), [3]int{word(1), word(2), word(3)}, word(4)}
	return nil
}

// filled returns the presets with the defaults of C.2.4.1.1.
func (p presets) filled(precision, near int) presets {
	p.top, p.reset = cmp.Or(p.top, 1<<precision-1), cmp.Or(p.reset, 64)
	least := near + 1
	for i, basic := range [3]int{3, 7, 21} {
		t := (min(p.top, 4095)+128)/256*(basic-i-2) + i + 2 + (2*i+3)*near
		if p.top < 128 {
			t = max(i+2, basic/(256/(p.top+1))+(2*i+3)*near)
		}
		if t > p.top || t < least {
			t = least
		}
		p.thresholds[i] = cmp.Or(p.thresholds[i], t)
		least = p.thresholds[i]
	}
	return p
}

// A context gathers the errors of prediction in one kind of neighbourhood.
type context struct {
	size, count int // A, N
	bias        int // B; in the two contexts that end a run, Nn
	correction  int // C
	order       int // k, in the regular contexts
}

// order returns the parameter k of a code: the least for which count << k reaches size.
func order(size, count int) int {
	k := max(0, bits.Len(uint(size)|1)-bits.Len(uint(count)|1))
	return k - (count<<(k&63)-size)>>63
}

// runOrder is J: a set bit stands for a run of 2^J samples.
var runOrder = [32]int{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// An lsReader decodes the lines of a scan of JPEG-LS.
type lsReader struct {
	bitReader
	presets
	near, step, levels int           // NEAR, 2 NEAR + 1, RANGE
	width, limit       int           // qbpp, LIMIT
	regions            [1 << 17]int8 // of each gradient, which wraps round
	contexts           [365 + 2]context
}

// ls decodes a scan of T.87, and returns what follows it.
func (d *decoder) ls(s scan, data []byte) ([]byte, error) {
	const byLine, bySample = 1, 2
	r := &lsReader{bitReader: bitReader{data: data}, presets: d.presets.filled(d.precision, s.first), near: s.first, step: 2*s.first + 1}
	if s.last > bySample || s.last < byLine && len(s.components) > 1 || slices.Max(s.tables) > 0 || 2*r.near > r.top || r.top >= 1<<d.precision {
		return nil, errDamaged
	}
	r.prepare()
	n, groups := 1, len(s.components) // the samples of a pixel that are coded together, and the lines for each row
	if s.last == bySample {
		n, groups = groups, 1
	}
	// A line has one more pixel at each end.
	lines, runs := make([]int32, 2*groups*n*(d.width+2)), make([]int, groups)
	line := func(group, y int) []int32 { return lines[(2*group+y&1)*n*(d.width+2):][:n*(d.width+2)] }
	for y := range d.height {
		if y > 0 && d.interval > 0 && y%d.interval == 0 {
			r.fill()
			r.restart()
			r.begin()
			clear(lines)
			clear(runs)
		}
		for g := range groups {
			above, own := line(g, y+1), line(g, y)
			copy(own[:n], above[n:])
			copy(above[len(above)-n:], above[len(above)-2*n:])
			r.line(own, above, n, &runs[g])
			for k, c := range s.components[g*n:][:n] {
				row := d.out[y*d.width*d.components+c:]
				for x := range d.width {
					row[x*d.components] = uint16(own[(x+1)*n+k])
				}
			}
		}
		if err := r.err(); err != nil {
			return nil, err
		}
	}
	return r.rest(), nil
}

func (r *lsReader) prepare() {
	depth := max(2, bits.Len(uint(r.top)))
	r.levels = (r.top+2*r.near)/r.step + 1
	r.width, r.limit = bits.Len(uint(r.levels-1)), 2*(depth+max(8, depth))
	for gradient := r.near + 1; gradient <= r.top; gradient++ {
		region := int8(1)
		for _, t := range r.thresholds {
			if gradient >= t {
				region++
			}
		}
		r.regions[gradient], r.regions[len(r.regions)-gradient] = region, -region
	}
	r.begin()
}

func (r *lsReader) begin() {
	size := max(2, (r.levels+32)/64)
	for i := range r.contexts {
		r.contexts[i] = context{size: size, count: 1, order: order(size, 1)}
	}
}

// fill is that of a bitReader, for data in which a byte that follows 0xff holds seven bits.
func (r *lsReader) fill() {
	for r.count <= 48 {
		switch data := r.rest(); {
		case len(data) > 0 && data[0] != 0xff:
			r.bits |= uint64(data[0]) << ((56 - r.count) & 63)
			r.at, r.count = r.at+1, r.count+8
		case len(data) > 1 && data[1] < 0x80:
			r.bits |= (0xff<<7 | uint64(data[1])) << ((49 - r.count) & 63)
			r.at, r.count = r.at+2, r.count+15
		default:
			r.padding, r.count = r.padding+8, r.count+8
		}
	}
}

func (r *lsReader) read(n int) int {
	if r.count < n {
		r.fill()
	}
	return r.take(n)
}

// golomb reads a code of A.5.3.
func (r *lsReader) golomb(k, limit int) int {
	if r.count < 32 && !r.fillPlain() {
		r.fill()
	}
	zeros := bits.LeadingZeros64(r.bits)
	if zeros >= r.count {
		r.fill()
		zeros = bits.LeadingZeros64(r.bits)
	}
	if zeros >= r.count || k > 24 {
		r.damaged = true
		return 0
	}
	if r.take(zeros + 1); zeros < limit-r.width-1 {
		return zeros<<(k&63) + r.read(k)
	}
	return r.read(r.width) + 1
}

// restore returns a sample from its prediction and its quantised error.
func (r *lsReader) restore(guess, miss int) int32 {
	x := guess + miss*r.step
	if x < -r.near {
		x += r.levels * r.step
	} else if x > r.top+r.near {
		x -= r.levels * r.step
	}
	return int32(min(max(x, 0), r.top))
}

// neighbourhood returns the signed number of the context of sample i, or 0 where all is flat.
func (r *lsReader) neighbourhood(own, above []int32, i, n int) int {
	return (r.region(int(above[i+n]-above[i]))*9+r.region(int(above[i]-above[i-n])))*9 + r.region(int(above[i-n]-own[i-n]))
}

func (r *lsReader) region(gradient int) int { return int(r.regions[gradient&(len(r.regions)-1)]) }

// line decodes a line whose pixels have n samples.
func (r *lsReader) line(own, above []int32, n int, run *int) {
	var kinds [4]int
	for i := n; i < len(own)-n && !r.damaged; {
		if n == 1 && r.near == 0 && r.top&(r.top+1) == 0 {
			if i = r.exact(own, above, i); i == len(own)-1 {
				return
			}
		}
		uneven := 0
		for k := range n {
			kinds[k] = r.neighbourhood(own, above, i+k, n)
			uneven |= kinds[k]
		}
		if uneven == 0 {
			i = r.run(own, above, i, n, run)
			continue
		}
		for _, kind := range kinds[:n] {
			a, b := own[i-n], above[i]
			own[i] = r.regular(kind, int(min(max(a+b-above[i-n], min(a, b)), max(a, b))))
			i++
		}
	}
}

// regular decodes a sample by A.4 to A.6.
func (r *lsReader) regular(kind, guess int) int32 {
	sign := kind>>63 | 1
	c := &r.contexts[kind*sign]
	guess = min(max(guess+sign*c.correction, 0), r.top)
	code := r.golomb(c.order, r.limit)
	miss := code>>1 ^ -(code & 1)
	if c.order|r.near == 0 && 2*c.bias <= -c.count {
		miss = ^miss
	}
	size, bias, count := c.size+max(miss, -miss), c.bias+miss*r.step, c.count
	if count == r.reset {
		size, bias, count = size>>1, bias>>1, count>>1
	}
	if count++; bias <= -count {
		bias, c.correction = max(bias+count, 1-count), max(c.correction-1, -128)
	} else if bias > 0 {
		bias, c.correction = min(bias-count, 0), min(c.correction+1, 127)
	}
	c.size, c.bias, c.count, c.order = size, bias, count, order(size, count)
	return r.restore(guess, sign*miss)
}

// run decodes, by A.7, the pixels from sample i on that equal the one before, and the pixel that ends them. It returns the next sample.
func (r *lsReader) run(own, above []int32, i, n int, index *int) int {
	left, length := (len(own)-n-i)/n, 0
	for length < left && r.read(1) == 1 {
		if length += 1 << runOrder[*index]; length <= left {
			*index = min(*index+1, len(runOrder)-1)
		}
	}
	if length < left {
		length += r.read(runOrder[*index])
		r.damaged = r.damaged || length >= left
	}
	for end := i + min(length, left)*n; i < end; i++ {
		own[i] = own[i-n]
	}
	if length >= left {
		return i
	}
	for range n {
		a, b := int(own[i-n]), int(above[i])
		if n == 1 && max(a-b, b-a) <= r.near {
			own[i] = r.restore(a, r.interruption(1, *index))
		} else {
			own[i] = r.restore(b, r.interruption(0, *index)*((b-a)>>63|1))
		}
		i++
	}
	*index = max(*index-1, 0)
	return i
}

// interruption returns the error of a sample that ends a run. level is 1 if its neighbours to the left and above are alike.
func (r *lsReader) interruption(level, index int) int {
	c := &r.contexts[365+level]
	k := order(c.size+c.count>>1*level, c.count)
	code := r.golomb(k, r.limit-runOrder[index]-1)
	miss := (code + level + 1) >> 1
	if odd := (code+level)&1 == 1; odd == (k > 0 || 2*c.bias >= c.count) && miss != 0 {
		miss = -miss
		c.bias++
	}
	if c.size += (code + 1 - level) >> 1; c.count == r.reset {
		c.size, c.count, c.bias = c.size>>1, c.count>>1, c.bias>>1
	}
	c.count++
	return miss
}
