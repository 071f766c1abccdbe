// Generics and iterators, the cell's own and the Go library's.
package main

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"
)

type Pair[K comparable, V any] struct {
	Key   K
	Value V
}

func (p Pair[K, V]) String() string { return fmt.Sprint(p.Key, "=", p.Value) }

type List[T any] struct {
	head *cell[T]
}

type cell[T any] struct {
	value T
	next  *cell[T]
}

func (l *List[T]) Push(v T) { l.head = &cell[T]{v, l.head} }

func (l *List[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		defer fmt.Println("done")
		for c := l.head; c != nil && yield(c.value); c = c.next {
		}
	}
}

func Half[T ~int | ~float32]() T { return T(7) / 2 }

func Kind[T any](v T) string {
	switch any(v).(type) {
	case T:
		return fmt.Sprintf("itself, %T", v)
	case int:
		return "int"
	}
	return "nil"
}

func Make[T any, P interface {
	*T
	Push(int)
}]() T {
	var t T
	P(&t).Push(1)
	return t
}

func Strings[T fmt.Stringer](list ...T) (out []string) {
	for _, f := range list {
		out = append(out, T.String(f))
	}
	return out
}

func Local[T any]() any {
	type local struct{}
	return local{}
}

func find(l *List[int]) (found int) {
outer:
	for a := range l.All() {
		for b := range l.All() {
			defer func() { found += b }()
			if b == 2 {
				continue outer
			} else if a == 1 {
				return 100
			}
		}
	}
	return -1
}

func main() {
	pairs := []Pair[string, time.Duration]{{"b", 2}, {"a", 2}, {"c", 1}}
	slices.SortFunc(pairs, func(x, y Pair[string, time.Duration]) int {
		return cmp.Or(cmp.Compare(x.Value, y.Value), strings.Compare(x.Key, y.Key))
	})
	fmt.Printf("%v %T %T %T\n", pairs, pairs, Pair[byte, any]{}, &List[Pair[int, []float32]]{})
	fmt.Println(Half[int](), Half[float32](), Kind(1), Kind[error](nil), Strings(pairs...), Strings(time.Second))

	fmt.Printf("%T %v\n", Local[int](), Local[int]() == Local[string]())

	l := Make[List[int]]()
	l.Push(2)
	l.Push(3)
	fmt.Println(find(&l), slices.Collect(l.All()))
	next, stop := iter.Pull2(slices.All(pairs))
	fmt.Println(next())
	stop()
	fmt.Println(next())

	m := map[string]int{"x": 1, "y": 2}
	clone := maps.Clone(m)
	maps.DeleteFunc(clone, func(_ string, v int) bool { return v > 1 })
	maps.Insert(m, maps.All(map[string]int{"z": 3}))
	fmt.Println(slices.Sorted(maps.Keys(m)), clone, maps.Equal(m, clone), maps.Clone(map[int]int(nil)) == nil)
	fmt.Println(slices.Collect(strings.SplitSeq("a,b", ",")), slices.Collect(slices.Chunk([]int{1, 2, 3}, 2)))

	xs := []float64{3, math.NaN(), 1, 2}
	slices.Sort(xs)
	xs = slices.Insert(slices.Grow(xs, 10), 1, xs[2:]...)
	fmt.Println(slices.Replace(xs, 0, 2, 9))
	fmt.Println(slices.BinarySearch([]int8{1, 3}, 2))
	fmt.Println(min(0.0, math.Copysign(0, -1)), max(xs[0], math.NaN()), max("a", pairs[0].Key), slices.Max([]time.Duration{1, 2}))

	once := sync.OnceValue(func() int { fmt.Println("once"); return 7 })
	var p atomic.Pointer[Pair[int, int]]
	p.Store(&Pair[int, int]{once(), once()})
	fmt.Println(p.Load(), unique.Make("a") == unique.Make("a"))
}
