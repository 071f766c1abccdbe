// Loops, whose variables live in registers, and calls that are written out or made without reflection.
package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"
	"math/cmplx"
	"net/netip"
	"runtime"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

func try(f func()) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Println(r)
		}
	}()
	f()
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func integers[T integer]() {
	top := T(1) << (8*unsafe.Sizeof(T(0)) - 1)
	edges := []T{0, 1, 2, 7, 63, 64, 100, top, top - 1, top + 1, ^T(0)}
	for _, x := range edges {
		fmt.Println(-x, ^x, float32(x), float64(x), int8(x), uint16(x), int32(x), uint64(x), string(rune(x)))
		for _, y := range edges {
			fmt.Println(x+y, x-y, x*y, x&y, x|y, x^y, x&^y, x < y, x <= y, x > y, x >= y, x == y, min(x, y), max(x, y, 3))
			try(func() { fmt.Println(x/y, x%y) })
			try(func() { fmt.Println(x<<y, x>>y) })
		}
	}
}

func floats[T float32 | float64]() {
	edges := []T{0, T(math.Copysign(0, -1)), 1, -1.5, 0.1, 1e30, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}
	for _, x := range edges {
		fmt.Println(-x, float32(x), float64(x), math.Abs(float64(x)), math.Sqrt(float64(x)), math.Floor(float64(x)))
		for _, y := range edges {
			fmt.Println(x+y, x-y, x*y, x/y, x < y, x <= y, x > y, x >= y, x == y, x != y, min(x, y), max(x, y), math.Hypot(float64(x), float64(y)))
		}
	}
	for _, x := range []T{0, 0.9, 100.5} {
		fmt.Println(int(-x), int8(-x), uint8(x), int32(-x), uint32(x), uint64(x))
	}
}

func complexes[T complex64 | complex128]() {
	for _, x := range []T{0, 1i, 1.5 - 2i} {
		for _, y := range []T{0, 3, -0.25 + 4i} {
			fmt.Println(x+y, x-y, x*y, x/y, -x, x == y, complex64(x), cmplx.Abs(complex128(y)))
		}
	}
}

// phis has variables that take each other's values, and that are read after the next value is known.
func phis() {
	a, b, c, s, t := 1, 2, 3, "s", "t"
	last, before := 0, int64(0)
	for i := 0; i < 7; i++ {
		a, b, c, s, t = b, c, a, t, s
		last = i
	}
	x, y := 0, 1
	for x < 50 {
		old := int64(x)
		x, y = y, x+y
		before = old
	}
	n := 0
	for {
		next := n + 3
		if next > 10 {
			break
		}
		n = next
	}
	sum := 0
	for i := range 9 {
		if i%3 == 0 {
			sum += i
			continue
		}
		kept := sum
		sum *= 2
		if sum > 20 {
			sum -= kept
		}
	}
	fmt.Println(a, b, c, s, t, last, before, x, y, n, sum)
}

type mixed struct {
	a    int8
	b    float32
	_    int
	name string
	list []int
	any  any
	pair [2]uint16
}

type wide struct {
	cells [40]int16
	name  string
}

type vec struct{ x, y float64 }

func (v vec) plus(w vec) vec   { return vec{v.x + w.x, v.y + w.y} }
func (v vec) String() string   { return fmt.Sprint("vec ", v.x, v.y) }
func (w wide) String() string  { return w.name }
func (m *mixed) Error() string { return m.name }

func swap(a, b int) (int, int) { return b, a }
func at(xs []int, i int) int   { return xs[i] }
func bumped(w wide) wide       { w.cells[3]++; return w }

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

var (
	table  [4]int
	shared = 1
)

func aggregates() {
	var ms []mixed
	var ws []wide
	var v vec
	var w wide
	for i := range 4 {
		var m mixed // zero at each step
		m.pair[1] += uint16(i)
		m.a, m.b, m.name, m.any = int8(-i), float32(i)/4, strconv.Itoa(i), v
		m.list = append(m.list, i, i)
		was, old := v, w
		v, w = v.plus(vec{1, 2}), bumped(w)
		ms, ws = append(ms, m), append(ws, w)
		fmt.Println(was, old.cells[3], bumped(w).cells[i], old == w, was == vec{}, [3]vec{was, v}[i%3])
		try(func() { fmt.Println(at(m.list, i), [3]int{1, 2, 3}[i], m.name[i/2], table[uint8(i)+1:]) })

		p, view := &shared, table[:]
		first, whole := shared, table
		*p, view[i] = first*2, first
		a, b := swap(shared, first)
		copied := table
		copy(view, []int{9})
		fmt.Println(a, b, whole, copied, table)
	}
	fmt.Println(ms, ws[2].cells[3], fib(20))
	for _, s := range []any{v, &v, wide{name: "wide"}, time.Second, &ms[1], io.EOF, nil, 3} {
		switch s := s.(type) {
		case fmt.Stringer:
			fmt.Println(s.String())
		case error:
			fmt.Println(s.Error(), s == io.EOF)
		case int:
			fmt.Println(s + 1)
		}
	}
}

func maps() {
	counts, sums, grid, big := map[int]int{}, map[string]float64{}, map[[2]int8]mixed{}, map[wide]wide{}
	keys, small := map[any]int{}, map[uint8]int8{}
	for i, r := range "héllo, \xffwörld" {
		counts[i%3]++
		counts[7] += i
		sums[string(r)] += 0.5
		grid[[2]int8{int8(i % 2), -1}] = mixed{name: string(r)}
		big[wide{name: string(r)}] = bumped(big[wide{name: string(r)}])
		keys[r%2]++
		keys[string(r%2+'a')]--
		small[uint8(r)%2] += 100
	}
	delete(counts, 1)
	delete(big, wide{name: "l"})
	delete(keys, "b")
	total := 0
	for k, v := range big {
		total += len(k.name) * int(v.cells[3])
	}
	_, ok := grid[[2]int8{}]
	fmt.Println(counts, sums, grid, total, ok, keys[rune(1)], keys["a"], len(keys), small)
	var none map[int]int
	delete(none, 1)
	try(func() { none[1]++ })
	try(func() { keys[[]int{}]++ })
	counts[0]++ // the lock has been given back
}

// library calls functions with every kind of operand, and with more of them than the processor has registers for.
func library() {
	for i := range 2 {
		n, err := strconv.ParseInt("-12x"[:3+i], 10, 8)
		fraction, exponent := math.Frexp(float64(i) + 2.5)
		head, tail, found := strings.Cut("a=b", "=:"[i:i+1])
		fmt.Println(n, errors.Unwrap(err), fraction, exponent, head, tail, found, bits.Reverse8(uint8(i+1))+1, math.Float32frombits(1<<30+uint32(i))*2)
		fmt.Println(image.Rect(0, 0, 4, 4).Intersect(image.Rect(i, 1, 9, 9)), netip.AddrFrom4([4]byte{1, 2, 3, byte(i)}).As16())
		fmt.Println(time.Date(2020, 1, 2, 3, 4, 5, i, time.UTC).Add(time.Hour), cmplx.Conj(complex(1, float64(i))), slices.Insert([]int{1, 2}, i, 0))
		fmt.Println(image.NewYCbCr(image.Rect(0, 0, 2, 2), 0).SubImage(image.Rect(0, 0, 1, 1+i)).Bounds())
	}
}

// sorting has compiled code call back, recursively, and with a panic.
func sorting() {
	words := strings.Fields("lung air bone fat muscle")
	sort.SliceStable(words, func(i, j int) bool {
		length := func(word string) int { return sort.Search(9, func(n int) bool { return n >= len(word) }) }
		return length(words[i]) < length(words[j])
	})
	at, found := sort.Find(len(words), func(i int) int { return 4 - len(words[i]) })
	fmt.Println(words, at, found)
	try(func() { sort.Slice(words, func(i, j int) bool { return words[i][3] < words[j][3] }) })
	try(func() { sort.Search(2, nil) })
}

type node struct {
	next *node
	text string
	data []int
}

// garbage moves pointers while the collector runs.
func garbage() {
	done := make(chan bool)
	go func() {
		for range 3 {
			runtime.GC()
		}
		close(done)
	}()
	var list *node
	for i := range 200 {
		list = &node{list, strconv.Itoa(1000 + i), []int{i}}
	}
	for running := true; running; {
		var reversed *node
		for list != nil {
			list.text, list.data = strings.Clone(list.text), append([]int(nil), list.data...)
			list, list.next, reversed = list.next, reversed, list
		}
		list = reversed
		select {
		case <-done:
			running = false
		default:
		}
	}
	sum := 0
	for ; list != nil; list = list.next {
		n, _ := strconv.Atoi(list.text)
		sum += n - list.data[0]
	}
	fmt.Println(sum)
}

func main() {
	for _, part := range []func(){
		integers[int], integers[int8], integers[int16], integers[int32], integers[uint8], integers[uint16], integers[uint32], integers[uint64],
		floats[float32], floats[float64], complexes[complex64], complexes[complex128], phis, aggregates, maps, library, sorting, garbage,
	} {
		part()
	}
}
