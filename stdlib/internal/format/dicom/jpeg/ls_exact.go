package jpeg

import "math/bits"

// exact is the usual case of [lsReader.line], with no branch that depends on noise: one component, no loss, and a range that
// is a power of two. It decodes from sample i until a run or a rare code, and returns the next sample.
func (r *lsReader) exact(own, above []int32, i int) int {
	own = own[:len(above)]
	for ; i+1 < len(above); i++ {
		a, b, c := int(own[i-1]), int(above[i]), int(above[i-1])
		kind := (r.region(int(above[i+1])-b)*9+r.region(b-c))*9 + r.region(c-a)
		if kind == 0 || !r.fillPlain() && r.count < 32 {
			break
		}
		flip := kind >> 63
		x := &r.contexts[(kind^flip)-flip]
		size, count, bias := x.size, x.count, x.bias
		k := x.order
		zeros := bits.LeadingZeros64(r.bits | 1)
		if zeros >= r.limit-r.width-1 || zeros+k >= 32 {
			break
		}
		code := r.take(zeros+1+k) + (zeros-1)<<(k&63)
		miss := code>>1 ^ -(code & 1) ^ ((k-1)&(2*bias+count-1))>>63

		guess := min(max(a+b-c, min(a, b)), max(a, b)) + (x.correction ^ flip) - flip
		own[i] = int32((min(max(guess, 0), r.top) + (miss ^ flip) - flip) & r.top)

		if size, bias = size+max(miss, -miss), bias+miss; count == r.reset {
			size, bias, count = size>>1, bias>>1, count>>1
		}
		under, over := (bias+count)>>63, -bias>>63
		count++
		x.size, x.count, x.bias = size, count, min(max(bias+count&under-count&over, 1-count), 0)
		x.order = order(size, count)
		x.correction = min(max(x.correction+under-over, -128), 127)
	}
	return i
}
