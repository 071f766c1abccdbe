// Operators and conversions on every kind of named type, and between types that are only assignable.
package main

import (
	"fmt"
	"math"
	"time"
)

type integer interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~uintptr
}

func integers[T integer](values ...T) {
	for _, a := range values {
		fmt.Println(-a, ^a, a<<1, a>>1, a/3, a%3, 100/(a|1), 1<<(a&7) == T(2), float32(a), float64(a), int8(a), uint32(a), string(rune(a)))
		for _, b := range values {
			fmt.Println(a+b, a-b, a*b, a/(b|1), a%(b|1), a&^b, a<<uint64(b), a>>uint8(b), a>>(b&63), a < b, a >= b, min(a, b), []int{1, 2}[b&1], "ab"[b&1:])
		}
	}
}

func floats[T ~float32 | ~float64](values ...T) {
	for _, a := range values {
		fmt.Println(-a, a/3, 1/a, float32(a), float64(a), a == a, T(0.1) == a)
		for _, b := range values {
			fmt.Println(a+b, a-b, a*b, a/b, a < b, a <= b, a > b, a >= b, a != b, min(a, b), max(a, b))
		}
	}
}

type (
	i8      int8
	u16     uint16
	u64     uint64
	f32     float32
	c64     complex64
	text    string
	flag    bool
	bytes   []byte
	triple  [3]int
	point   struct{ X, Y int }
	pointer *point
	channel chan int
	counts  map[text]i8
	action  func() text
)

func main() {
	integers[i8](-128, -1, 0, 127)
	integers[uint8](0, 9, 255)
	integers[u16](1, 65535)
	integers[int32](math.MinInt32, -1, 33)
	integers[time.Duration](math.MinInt64, -1, 1<<53+1<<29+1)
	integers[u64](0, 1<<63+1<<39+1, math.MaxUint64)
	integers[uintptr](3)
	floats(0, 0.1, f32(math.Copysign(0, -1)), 3e38, 1e-45, f32(math.NaN()), f32(math.Inf(-1)))
	floats(0.1, 1e308, math.NaN())

	f, z := f32(200.9), c64(1.1+2.2i)
	fmt.Println(uint8(f), int16(-f), u64(f), z*z, z/(z+1), -z, z == 1.1+2.2i, complex128(z), real(z), complex(f, f))

	s, yes := text("hé"), flag(true)
	b := append(bytes(s), s...)
	fmt.Println(s+"!", s < "i", s[1], []rune(s), text(b[:3]), copy(b, s[1:]), b, len(s), !yes, yes == (s == ""), yes && s != "")
	for i, r := range s + "\xff" {
		fmt.Println(i, r)
	}

	p, plain := point{1, 2}, struct{ X, Y int }{1, 2}
	t, c := triple{1, 2, 3}, make(channel)
	var ref pointer = &p
	fmt.Println(p == plain, plain != p, t == [3]int{1, 2, 3}, ref == &p, c == (chan int)(c), (<-chan int)(c) == c, any(p) == plain, any(t) == t)
	switch plain {
	case p:
		fmt.Println("equal")
	}
	copied, array := point(plain), [3]int(t)
	copied.X, array[0], ref.Y = 7, 8, 9
	view := (*triple)(array[:])
	view[1] = 5
	fmt.Println(plain, copied, t, array, p, triple(array[:]), view[1:])

	m := counts(map[text]i8{s: 127})
	m[s]++
	var call func() text = action(func() text { return s })
	fmt.Println(m, m["none"], call(), action(nil) == nil, counts(nil) == nil, bytes{} == nil)
}
