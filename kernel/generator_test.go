package kernel_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes random Go whose result the language fixes: expressions have no side effects and cannot panic,
// and products are rounded before they are added. Every top-level name ends in the program's number.
type generator struct {
	*rand.Rand
	variables map[string][]string // by type
	functions map[string][]string // of one argument, whose type they return
	count     int
	loops     []string // the labels of the enclosing loops
}

var (
	integers = []string{"int", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "Level#"}
	floats   = []string{"float32", "float64"}
	numbers  = slices.Concat(integers, floats)
	allTypes = slices.Concat(numbers, []string{"bool", "string", "Point#", "*Point#", "[3]int", "[]int", "map[int]int", "Shape#", "any", "func() int"})
)

const generatedTypes = `type Level# int16
func (l Level#) String() string { return fmt.Sprint("L", int(l)) }
func (l Level#) Size() int { return int(l) }
type Shape# interface{ Size() int }
type Point# struct { X int; y float64; Level#; tags [3]int }
func (p Point#) String() string { return fmt.Sprint("P", p.X, p.y, p.Level#, p.tags) }
func (p *Point#) Move(d int) { p.X += d; p.tags[1]-- }
func either#[T any](first bool, a, b T) T { if first { return a }; return b }`

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) name(prefix string) string {
	g.count++
	return fmt.Sprint(prefix, g.count, "_#")
}

// expand replaces each ‹type› in a template with an expression, and each ‹=type› with a variable.
func (g *generator) expand(template string, depth int) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(template, "‹")
		if b.WriteString(before); !found {
			return b.String()
		}
		var t string
		t, template, _ = strings.Cut(rest, "›")
		if t, isVariable := strings.CutPrefix(t, "="); isVariable {
			b.WriteString(g.pick(g.variables[t]...))
		} else {
			b.WriteString(g.expr(t, depth-1))
		}
	}
}

func (g *generator) expr(t string, depth int) string {
	if depth <= 0 || g.IntN(6) == 0 {
		return g.pick(g.variables[t]...)
	}
	options := []string{"either#[T](‹bool›, ‹T›, ‹T›)", "func() T { return ‹T› }()"}
	for _, f := range g.functions[t] {
		options = append(options, f+"(‹T›)")
	}
	switch small := fmt.Sprint(1 + g.IntN(100)); {
	case slices.Contains(integers, t):
		options = append(options, "(‹T› "+g.pick("+", "-", "*", "&", "|", "^", "&^")+" ‹T›)", "(‹T› "+g.pick("+", "*", "/", "%")+" "+small+")",
			"(‹T› "+g.pick("/", "%")+" (‹T› | 1))", "(‹T› "+g.pick("<<", ">>")+" (‹uint8› % 70))", "("+g.pick("-", "^")+"‹T›)",
			"T(‹"+g.pick(integers...)+"›)", g.pick("min", "max")+"(‹T›, ‹T›, "+small+")", "T(float32(‹uint8›)/3)")
	case slices.Contains(floats, t):
		options = append(options, "(‹T› "+g.pick("+", "-")+" ‹T›)", "T(‹T› "+g.pick("*", "/")+" ‹T›)", "T(‹T› * 0."+small+")", "(-‹T›)",
			"T(‹"+g.pick(numbers...)+"›)", "T(math.Sqrt(float64(‹T›)))", g.pick("min", "max")+"(‹T›, ‹T›)", "(‹T› + 7/2)")
	}
	equatable := g.pick("Point#", "[3]int", "Shape#", "any", "bool", "*Point#")
	ordered := g.pick(append([]string{"string"}, numbers...)...)
	options = append(options, map[string][]string{
		"int":         {"len(‹string›)", "‹[]int›[‹uint8›%2]", "‹map[int]int›[‹int›%4]", "‹Shape#›.Size()", "‹func() int›()", "‹*Point#›.X", "‹Point#›.tags[‹uint8›%3]", "‹[3]int›[1]"},
		"float64":     {"‹Point#›.y"},
		"bool":        {"(‹" + ordered + "› " + g.pick("<", "<=", "==", "!=", ">") + " ‹" + ordered + "›)", "(‹" + equatable + "› == ‹" + equatable + "›)", "(‹bool› && ‹bool›)", "(‹bool› || !‹bool›)"},
		"string":      {`fmt.Sprintf("%.9v", ‹` + g.pick("any", "Shape#", "float32", "bool") + "›)", `(‹string› + "é!")[:2]`, "string(rune(‹uint8›))"},
		"Point#":      {"(Point#{‹int›, ‹float64›, ‹Level#›, ‹[3]int›})", "(Point#{y: ‹float64›})", "(*‹*Point#›)"},
		"*Point#":     {"(&‹=Point#›)", "(&Point#{X: ‹int›})"},
		"[3]int":      {"([3]int{‹int›, 2: ‹int›})", "‹Point#›.tags"},
		"[]int":       {"([]int{‹int›, ‹int›, 3})", "‹=[3]int›[1:]", "append(‹[]int›[:2:2], ‹int›)", "slices.Clone(‹[]int›)"},
		"map[int]int": {"(map[int]int{1: ‹int›, 2: ‹int›})"},
		"Shape#":      {"Shape#(‹Level#›)", "Shape#(‹Point#›)", "Shape#(‹*Point#›)"},
		"any":         {"any(‹" + g.pick("int", "uint8", "float32", "string", "Level#", "Point#", "Shape#", "[3]int") + "›)", "any(nil)"},
		"func() int":  {"(func() int { return ‹int› })", "‹Point#›.Size", "‹Shape#›.Size"},
	}[t]...)
	return g.expand(strings.ReplaceAll(g.pick(options...), "T", t), depth)
}

// define declares a variable. One that holds a function is never assigned to, so that no call can be recursive.
func (g *generator) define() string {
	t, name := g.pick(allTypes...), g.name("v")
	code := fmt.Sprintf(g.pick("%[1]s := %[3]s; _ = %[1]s", "var %[1]s %[2]s = %[3]s; _ = %[1]s"), name, t, g.expr(t, 3))
	g.variables[t] = append(slices.Clone(g.variables[t]), name)
	return code
}

func (g *generator) block(depth int) string {
	saved := map[string][]string{}
	for t, names := range g.variables {
		saved[t] = names
	}
	defer func() { g.variables = saved }()
	var lines []string
	for range 1 + g.IntN(4) {
		lines = append(lines, g.statement(depth-1))
	}
	return strings.Join(lines, "\n")
}

func (g *generator) loop(head string, depth int) string {
	label := g.name("loop")
	g.loops = append(g.loops, label)
	defer func() { g.loops = g.loops[:len(g.loops)-1] }()
	return fmt.Sprintf("%s: for %s\nif %s { continue %[1]s }\n%[4]s\n}", label, head, g.expr("bool", 2), g.block(depth))
}

func (g *generator) closure(depth int) string {
	defer func(loops []string) { g.loops = loops }(g.loops)
	g.loops = nil
	return g.block(depth)
}

func (g *generator) statement(depth int) string {
	t, n := g.pick(allTypes[:len(allTypes)-1]...), g.pick(numbers...)
	simple := []string{
		"‹=T› = ‹T›", "‹=T›, ‹=N› = ‹T›, ‹N›", "‹=N› " + g.pick("+=", "-=", "*=") + " ‹N›", "‹=N›" + g.pick("++", "--"),
		"fmt.Println(‹T›, ‹N›)", `fmt.Printf("%T %v\n", ‹any›, ‹T›)`, "‹=Point#›.Move(‹=int›)", "‹*Point#›.Move(3)", "‹=Point#›.tags[2], ‹=[3]int› = ‹int›, ‹[3]int›",
		"‹=[]int›[1], ‹=[]int›[0] = ‹=[]int›[0], ‹=[]int›[1]", "‹=map[int]int›[‹=int›%4] += ‹int›", "delete(‹map[int]int›, ‹int›%4)",
		"‹=int›, ‹=bool› = ‹map[int]int›[2]", "‹=Level#›, ‹=bool› = ‹any›.(Level#)", "copy(‹[]int›, ‹[]int›)", "defer fmt.Println(‹T›)",
	}
	if len(g.loops) > 0 {
		simple = append(simple, "if ‹bool› { "+g.pick("break", "continue")+" "+g.pick(g.loops...)+" }")
	}
	choice := g.IntN(24)
	if depth <= 0 {
		choice = g.IntN(14)
	}
	x := func(template string) string {
		return g.expand(strings.NewReplacer("‹T", "‹"+t, "‹=T", "‹="+t, "N›", n+"›").Replace(template), 3)
	}
	switch choice {
	case 0, 1, 2:
		return g.define()
	case 14:
		return x("if ‹bool› {\n") + g.block(depth) + x("\n} else if b := ‹bool›; b {\n") + g.block(depth) + "\n}"
	case 15:
		return g.loop(x("i := 0; i < 3; i++ { ‹=int› += i; defer func() { fmt.Println(i) }()"), depth)
	case 16:
		return g.loop(x(g.pick("i, e := range ‹[]int› { ‹=int› ^= i + e", "i, e := range ‹[3]int› { ‹=[3]int›[2-i] = e", "i := range ‹uint8›%3 { ‹=uint8› += i",
			"i, r := range ‹string› { ‹=int32› += r + int32(i)", "_, e := range slices.Backward(‹[]int›) { ‹=int› -= e")), depth)
	case 17:
		return x("switch ‹int› % 4 {\ncase 0, -1:\n") + g.block(depth) + "\nfallthrough\ndefault:\n" + g.block(depth) + x("\ncase ‹int›:\n") + g.block(depth) + "\n}"
	case 18:
		return x("switch {\ndefault:\n") + g.block(depth) + x("\ncase ‹bool›, ‹bool›:\n") + g.block(depth) + "\n}"
	case 19:
		return x("switch v := ‹any›.(type) {\ncase nil, int:\nfmt.Println(v)\ncase Point#:\n‹=Point#› = v\ncase Shape#:\n‹=int› = v.Size()\ndefault:\n") + g.block(depth) + "\n}"
	case 20:
		return x("fmt.Println(func() (a, b int) {\ndefer func() { a, b = b+‹int›, a }()\n") + g.closure(depth) + x("\nreturn ‹int›, a\n}())")
	case 21:
		return "func() {\ndefer func() { fmt.Println(recover()) }()\n" + g.closure(depth) +
			x("\n"+g.pick("_ = ‹[]int›[‹int›%5]", "_ = ‹=int› / (‹int› % 2)", "panic(‹string›)", "_ = ‹any›.(int)", "_ = ‹string›[‹uint8›%4:]", "_ = ‹=int› << (‹int8› % 2)")) + "\n}()"
	}
	return x(g.pick(simple...))
}

// generate returns the declarations of a program, its variables, and its statements.
func generate(seed uint64, id int) (declarations []string, variables, statements string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(id))), variables: map[string][]string{}, functions: map[string][]string{}}
	for _, t := range allTypes {
		value := map[string]string{
			"bool": "true", "string": `"ab"`, "Point#": "Point#{X: 1, y: 0.5}", "*Point#": "&Point#{}", "[3]int": "[3]int{4, 5, 6}", "[]int": "[]int{7, 8, 9}",
			"map[int]int": "map[int]int{}", "Shape#": "Level#(2)", "any": "3", "func() int": "func() int { return 5 }",
		}[t]
		if value == "" {
			value = fmt.Sprint(g.IntN(128))
		}
		g.variables[t] = []string{g.name("g")}
		variables += fmt.Sprintf("var %s %s = %s\n", g.variables[t][0], t, value)
	}
	declarations = []string{generatedTypes}
	for range 4 {
		t, name := g.pick(allTypes[:len(allTypes)-1]...), g.name("f")
		outer := g.variables[t]
		g.variables[t] = append(slices.Clone(outer), "arg")
		declarations = append(declarations, fmt.Sprintf("func %s(arg %s) %[2]s { return %s }", name, t, g.expr(t, 3)))
		g.variables[t], g.functions[t] = outer, append(g.functions[t], name)
	}
	for range 12 {
		statements += g.statement(3) + "\n"
	}
	for _, t := range allTypes[:len(allTypes)-1] {
		statements += "fmt.Println(" + strings.Join(g.variables[t], ", ") + ")\n"
	}
	number := strings.NewReplacer("#", fmt.Sprint(id))
	for i := range declarations {
		declarations[i] = number.Replace(declarations[i])
	}
	return declarations, number.Replace(variables), number.Replace(statements)
}
