// The order of evaluation and of initialization, also where only the compiler's habit fixes it.
package main

import (
	"encoding/json"
	"fmt"
)

var (
	total  = sum() + offset
	offset = len(names)
	names  = [...]string{"a", "b", "c"}
	counts [count]int
)

const count = len(names)

func sum() int { return offset * 10 }

func init() { fmt.Println("first init", total, counts) }
func init() { fmt.Println("second init") }

type node struct{ left, depth int }

var nodes []node

func build(depth int) int {
	i := len(nodes)
	nodes = append(nodes, node{depth: depth})
	if depth > 0 {
		nodes[i].left = build(depth - 1)
	}
	return i
}

func decode(text string) (map[string]int, error) {
	var m map[string]int
	return m, json.Unmarshal([]byte(text), &m)
}

type stack struct{ items []int }

func (s *stack) pop() int {
	top := s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return top
}

func say(s string) string { fmt.Print(s); return s }

func main() {
	a := 1
	bump := func() int { a++; return a }
	fmt.Println(a, bump(), a)
	fmt.Println(a+bump(), []int{a, bump()}, node{a, bump()}, map[int]int{1: a})
	b := a
	bump()
	a, b = b, a+bump()
	a += bump()
	fmt.Println(a, b, a*2 > bump())

	build(3)
	fmt.Println(nodes)
	fmt.Println(decode(`{"a": 1}`))

	s := &stack{[]int{1, 2, 3, 4, 5}}
	fmt.Println(len(s.items), s.items, s.pop(), len(s.items))
	s.items = append(s.items, s.pop()+s.pop())
	fmt.Println(s.items)

	m := map[string]int{}
	add := func() int { m["k"] += 10; return 1 }
	m["k"] += add()
	fmt.Println(m["k"], add(), m)
	m[say("x")], m[say("y")] = len(say("z")), 2

	i, xs := 0, []int{0, 0, 0}
	i, xs[i] = 1, 7
	xs[i], i = 8, 2
	fmt.Println(i, xs)
}
