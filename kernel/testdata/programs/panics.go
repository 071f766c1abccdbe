// Deferred calls, and the text of every run-time panic.
package main

import (
	"errors"
	"fmt"
	"runtime"
	"sort"
	"strconv"
	"sync"
)

func try(f func()) {
	defer func() {
		r := recover()
		_, isRuntime := r.(runtime.Error)
		fmt.Println(isRuntime, r)
	}()
	f()
}

type config struct{ n int }

func (c config) get() int { return c.n }
func (c *config) rescue() { fmt.Println("rescued", recover()) }

func parse(config string) (c config, err error) {
	defer func() { c.n++; err = fmt.Errorf("wrapped: %w", err) }()
	n, err := strconv.Atoi(config)
	c.n = n
	return
}

func unnamed() (int, string) {
	defer func() { recover() }()
	defer func() { panic("late") }()
	return 1, "kept"
}

func helper() any { return recover() }

func main() {
	var (
		p     *config
		s     []int
		m     map[string]int
		f     func()
		c     chan int
		e     error
		x     any = s
		zero      = 0
		minus     = -1
		array [2]int
	)
	for _, fault := range []func(){
		func() { _ = p.n }, func() { p.n = 1 }, func() { *p = config{} }, func() { _ = *p }, func() { p.get() }, func() { f() },
		func() { defer f(); fmt.Println("deferred") }, func() { _ = e.Error() }, func() { _ = e.Error },
		func() { map[int]interface{ get() int }{0: p}[0].get() },
		func() { _ = s[zero] }, func() { s[minus] = 1 }, func() { _ = array[zero+2] }, func() { _ = "ab"[zero+2] },
		func() { _ = s[:zero+1] }, func() { _ = array[zero+2 : zero+1] }, func() { _ = "ab"[zero+3:] }, func() { _ = [2]int(s) },
		func() { m["a"] = 1 }, func() { _ = map[any]int{x: 1} }, func() { _ = x == x },
		func() { _ = 1 / zero }, func() { _ = uint8(1) % uint8(zero) }, func() { _ = 1 << minus },
		func() { _ = make([]int, minus) }, func() { _ = make([]int, 1, zero) }, func() { _ = make(chan int, minus) },
		func() { close(c) }, func() { c := make(chan int); close(c); c <- 1 },
		func() { _ = x.(string) }, func() { _ = x.(error) }, func() { _ = e.(runtime.Error) }, func() { _ = any(e).(int) },
		func() {
			var none *[2]int
			for i := range *none {
				fmt.Println(i)
			}
			for range *func() *[2]int { return none }() {
			}
		},
		func() { panic(errors.New("an error")) }, func() { panic(config{3}) },
		func() { sort.Slice([]int{1, 2}, func(i, j int) bool { panic("in a callback") }) },
		func() { defer func() { panic("second") }(); panic("first") },
		func() { defer func() { fmt.Println(helper()) }(); panic("not seen by a helper") },
		func() { defer helper(); panic("seen") },
		func() { defer p.rescue(); panic("by a method") },
		func() { var r interface{ rescue() } = p; defer r.rescue(); panic("through an interface") },
		func() { rescue := p.rescue; defer rescue(); panic("by a method value") },
		func() {
			defer func() { defer func() {}(); fmt.Println(recover()) }()
			panic("by a function that defers")
		},
		func() {
			for range func(yield func() bool) { yield(); yield() } {
				break
			}
		},
	} {
		try(fault)
	}
	fmt.Println(parse("12"))
	fmt.Println(parse("x"))
	fmt.Println(unnamed())

	var wg sync.WaitGroup
	done := make(chan int, 1)
	wg.Go(func() {
		defer close(done)
		defer func() { fmt.Println("exiting", recover()) }()
		runtime.Goexit()
	})
	wg.Wait()
	fmt.Println(<-done)
}
