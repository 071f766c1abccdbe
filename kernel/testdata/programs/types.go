// Types of the cell's own, as compiled packages see them.
package main

import (
	"bytes"
	"container/heap"
	"container/list"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"os"
	"reflect"
	"sort"
	"strings"
	"sync"
	"text/template"
	"time"
)

type (
	set     struct{ members map[int]bool }
	hook    struct{ f func() string }
	wrapped struct{ inner struct{ p *int } }
	table   map[string]int
	op      func(int) int
	pipe    chan int
	Base    struct{ N int }
	Named   struct{ Base Base }
	Mixed   struct{ Base }
	stamp   time.Time
	event   struct {
		time.Time
		*Base
		io.Reader
	}
	tree struct {
		kids map[string]tree
		next *tree
		all  []tree
	}
	state  func() state
	sealed interface{ seal() int }
	blank  struct {
		_ int
		a float64
	}
)

func (s set) String() string     { return fmt.Sprint("set of ", len(s.members)) }
func (h hook) String() string    { return h.f() }
func (w wrapped) String() string { return fmt.Sprint("wrapped ", *w.inner.p) }
func (t table) String() string   { return fmt.Sprint("table of ", len(t)) }
func (o op) String() string      { return fmt.Sprint("op ", o(1)) }
func (p pipe) String() string    { return fmt.Sprint("pipe ", cap(p)) }
func (b Base) seal() int         { return b.N }
func (b *Base) Add(n ...int) int { b.N += len(n); return b.N }
func (b Base) Twice() int        { return 2 * b.N }

type unit int

func (u unit) MarshalText() ([]byte, error)  { return []byte(strings.Repeat("u", int(u))), nil }
func (u *unit) UnmarshalText(b []byte) error { *u = unit(len(b)); return nil }
func (u unit) Format(f fmt.State, verb rune) { fmt.Fprintf(f, "<%c%d>", verb, int(u)) }
func (u unit) String() string                { return "unit" }
func (u *unit) Set(s string) error           { return u.UnmarshalText([]byte(s)) }

type queue []float64

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(float64)) }
func (q *queue) Pop() (x any)      { x, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]; return }

type fault struct{ cause error }

func (f *fault) Error() string { return "fault" }
func (f *fault) Unwrap() error { return f.cause }
func (f *fault) Timeout() bool { return true }

type loud struct{}

func (loud) String() string { panic("too loud") }

type numbers []int

type letter byte

func main() {
	one := 1
	fmt.Println([]any{set{map[int]bool{1: true}}, &set{}, hook{func() string { return "hook" }}, wrapped{struct{ p *int }{&one}}})
	fmt.Println(table{"a": 1}, op(func(x int) int { return -x }), make(pipe, 2), loud{})

	text, err := json.Marshal([]any{Named{}, Mixed{}, struct{ Base Base }{}, struct{ Base }{}, map[unit]unit{1: 2}})
	fmt.Println(string(text), err)
	var units struct{ U []unit }
	fmt.Println(json.Unmarshal([]byte(`{"U": ["abc"]}`), &units))
	fmt.Printf("%d %s %+v %#v %#v\n", units.U, units, Mixed{}, Mixed{}, []tree{{}})
	fmt.Printf("%T %#v %T\n", &struct{ *Base }{}, []struct {
		Base `json:"b"`
		n    int
	}{{}}, []interface{ M(int) error }{})
	text, _ = xml.Marshal(Named{Base{3}})
	fmt.Println(string(text))
	var buffer bytes.Buffer
	var back Named
	gob.NewEncoder(&buffer).Encode(Named{Base{4}})
	gob.NewDecoder(&buffer).Decode(&back)
	fmt.Println(back)
	template.Must(template.New("").Parse("{{.N}} {{.Twice}} {{.Add 1 2}}\n")).Execute(os.Stdout, &Mixed{Base{5}})

	e := event{time.Unix(0, 0).UTC(), &Base{1}, strings.NewReader("read")}
	all, _ := io.ReadAll(e)
	fmt.Println(e, e.Year(), e.Twice(), string(all), time.Time(stamp(e.Time)).Year(), sealed(e).seal())
	var locker sync.Locker = &struct {
		sync.Mutex
		n int
	}{}
	locker.Lock()
	locker.Unlock()

	q := &queue{3, 1}
	heap.Init(q)
	heap.Push(q, 2.0)
	fmt.Println(heap.Pop(q))
	sort.Sort(sort.Reverse(q))
	fmt.Println(*q)
	l := list.New()
	l.PushBack(Base{9})
	fmt.Println(l.Front().Value.(sealed).seal())
	flags, u := flag.NewFlagSet("", flag.ExitOnError), unit(0)
	flags.Var(&u, "u", "")
	flags.Parse([]string{"-u", "four"})
	fmt.Println(u)

	var none *fault
	err = fmt.Errorf("outer: %w", errors.Join(io.EOF, &fault{os.ErrClosed}))
	found, ok := errors.AsType[*fault](err)
	var slow interface{ Timeout() bool }
	fmt.Println(error(none) == nil, errors.Is(err, os.ErrClosed), found, ok, errors.As(err, &slow), slow.Timeout())

	_, isNumbers := any([]int{}).(numbers)
	_, isSlice := any(numbers{}).([]int)
	_, isPoint := any(struct{ X, Y int }{}).(image.Point)
	fmt.Println(isNumbers, isSlice, isPoint, blank{a: 1} == blank{a: 1}, any(blank{}) == any(blank{}), image.Point(struct{ X, Y int }{1, 2}))

	t := reflect.TypeFor[*Mixed]()
	for i := range t.NumMethod() {
		fmt.Println(t.Method(i).Name, t.Method(i).Type)
	}
	fmt.Println(t.Elem().PkgPath(), t.Elem().Field(0).Anonymous, reflect.ValueOf(Base{4}).MethodByName("Twice").Call(nil)[0], reflect.DeepEqual(tree{}, tree{}))

	var receiver <-chan int = make(pipe)
	switch []int(nil) {
	case nil:
		fmt.Println(receiver == make(chan int), Base{} == struct{ N int }{}, string([]letter{'a'}), []letter("b"))
	}

	steps := 0
	var next state
	next = func() state {
		if steps++; steps < 3 {
			return next
		}
		return nil
	}
	for s := next; s != nil; s = s() {
	}
	add, twice, m := (*Mixed).Add, sealed.seal, Mixed{Base{1}}
	bound := m.Twice
	fmt.Println(steps, add(&m, 1, 2), twice(m), bound(), tree{kids: map[string]tree{"a": {}}})
}
