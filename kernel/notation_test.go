package kernel_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

// Package tests compares random indices, and the table of docs/numpy.md, with NumPy.

const someArrays = `
	a, b := gpu.FromSlice([]float32{-2, 0, 1, 4}), gpu.FromSlice([]float32{1, 0, 1, 2})
	k, m := gpu.FromSlice([]int16{1, 2, 3, 6}), gpu.Arange(gpu.Int32, 6).Reshape(2, 3)
	v := volume.New(gpu.Arange(gpu.Float32, 24).Reshape(2, 3, 4))
	v.Spacing, v.Origin, v.Frame = []float64{3, 2, 1}, [3]float64{10, 20, 30}, "scanner"
	calls := 0
	func next() int { calls++; return calls - 1 }`

// notations are cells that follow someArrays, and what they give.
var notations = [][2]string{
	{`(a*b + 1 - b/2).Float64s()`, "[-1.5 1 1.5 8]"},
	{`(1 - a*2).Float64s()`, "[5 1 -1 -7]"},
	{`x := 12 / k; fmt.Sprint(x.DType(), x.Float64s(), (7 % k).Ints(), (-k % 4).Ints(), (+k).Ints())`, "float32 [12 6 4 2] [0 1 1 1] [-1 -2 -3 -2] [1 2 3 6]"},
	{`(a > 0 && b < 2 || !(0 >= a) && a != 1).Ints()`, "[0 0 1 1]"},
	{`fmt.Sprint((k&2 | 8).Ints(), (k ^ 1).Ints(), (1 << k).Ints(), (k >> 1 &^ 1).Ints(), (^k).Ints(), (k&1 == 0).Ints())`, "[8 10 10 10] [0 3 2 7] [2 4 8 64] [0 0 0 2] [-2 -3 -4 -7] [0 1 0 1]"},
	{`a[(a > 0) & (b > 1)].Float64s()`, "[4]"},
	{`c := a; fmt.Sprint(a == b, a == c, a != nil, a.Abs() == b, a[0] == nil)`, "false true true false false"},
	{`fmt.Sprint((a+0 == b).Ints(), (a[1:] != b[1:]).Ints(), (a+1 == (b + 1).Abs()).Ints())`, "[0 1 1 0] [0 0 1] [0 1 1 0]"},
	{`c := a; c += b; c *= 2; c++; fmt.Sprint(a.Ints(), c.Ints())`, "[-2 0 1 4] [-1 1 5 13]"},
	{`y := math.Sqrt(a * a); z := y * 2; w := math.Pow(2, z - y) > 1 && y < 4; w.Ints()`, "[1 0 1 0]"},
	{`fmt.Sprint(math.Round(a/2).Ints(), math.Max(0, a).Ints(), min(3, 2, a, b).Ints(), cmplx.Abs(a*1i).Ints(), math.Dim(a, 1).Ints())`, "[-1 0 1 2] [0 0 1 4] [-2 0 1 2] [2 0 1 4] [0 0 0 3]"},
	{`fmt.Sprint(m[1, -1], m[0][1], m[:, ::-2].Ints(), m[..., nil].Shape(), m[1:2:1].Shape(), m[...].Shape(), m[[]int{1, 0}, 2].Ints())`, "5 1 [2 0 5 3] [2 3 1] [1 3] [2 3] [5 2]"},
	{"m[\n:, // all rows\nlen([]int{1, 2}[1:]):,\n].Ints()", "[1 2 4 5]"},
	{`a[a.ArgMax()].Item() + a[:k[0]].Item() + a[m[0, 1:]].Sum().Item()`, "3"},
	{`fmt.Sprint(math.Sqrt(a)[a > 0].Mean(), a[a < 9].Max(), m[m > 1].Sum(0))`, "1.5 4 14"},
	{`c := m; c[c > 3] = 9; c[0, 1:] *= 10; c[1][0]--; c[:, 1][0] = 7.9; fmt.Sprint(m.Ints(), c.Ints())`, "[0 1 2 3 4 5] [0 7 20 2 9 9]"},
	{`calls = 0; xs := []*gpu.Array{a, b}; xs[next()][next()] += 5; xs[next()-1] += 1; fmt.Sprint(calls, xs[0].Ints(), xs[1].Ints())`, "3 [-2 5 1 4] [2 1 2 3]"},
	{`c, i, f := a, 0, 0.0; c[0], c[3] = c[3], c[0]; i, c[i], f = 2, 9, 1; fmt.Sprint(c.Ints(), i, f)`, "[9 0 1 -2] 2 1"},
	{`calls = 0; c := a; for i := 0; i < 2; c[next()]++ { i++ }; c.Ints()`, "[-1 1 1 4]"},
	{`c := gpu.Zeros(gpu.Int64, 9); c[1] = 1; for i := 2; i < 9; i++ { c[i] = c[i-1] + c[i-2] }; c[-1]`, "21"},
	{`s := struct{ x *gpu.Array }{a}; p := &s.x; s.x[0] = 1; *p += 1; (*p)[1] = 8; s.x.Ints()`, "[2 8 2 5]"},
	{"func scaled[T int | float64](x *gpu.Array, by T) *gpu.Array { x[:1] = 0; return by * x[::-1] }\nscaled(a, 2).Ints()", "[8 2 0 0]"},
	{`w := (v - 4) / 2; w[v < 22] = 0; fmt.Sprint(w.Origin, w.Spacing, w[w > 0].Float64s(), (1 - w).Min(), w[1, 2, 3])`, "[10 20 30] [3 2 1] [9 9.5] -8.5 9.5"},
	{`w := v[1, 1:, ::-2]; fmt.Sprint(w.Position(1, 1) == v.Position(1, 2, 1), w.Data.Ints())`, "true [19 17 23 21]"},
	{`fmt.Sprint((v[::-1] - v).Norm(), v[v[:, ::-1] > 21].Mean(), (v - v[0, 0, 1]).Min(), (a * v).Origin, v.Data[v > 22].Ints())`, "0 22.5 -1 [10 20 30] [23]"},
	{`w := v; w[0] += 1; w[1, :1] = 0; w[0, 0, 0] = 5; fmt.Sprint(w.Sum(), v.Sum())`, "238 276"},
	{`w := ndimage.Gaussian(v, 2); fmt.Sprint(w.Spacing, w.Data.Equal(ndimage.Gaussian(v.Data, 2)).All(), math.Sqrt(v).Clamp(0, 2).Origin)`, "[3 2 1] true [10 20 30]"},
	{`fmt.Sprint(gpu.Where(v > 22, v, 1).Sum(), gpu.Map(func(x float32) float32 { return -x }, v).Min(), ndimage.Otsu(v) == ndimage.Otsu(v.Data))`, "46 -23 true"},
	{`s := volume.NewStream(v, volume.StreamOptions{}); t := math.Abs(1 - s*2) + s; t -= 1; t.Load(ctx)[0, 0].Data.Ints()`, "[0 1 4 7]"},
}

func TestNotationForArrays(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, someArrays)
		for _, c := range notations {
			want(t, s, c[1], c[0])
		}
		want(t, s, "[23]", "u := s > 22", "v[u.Load(ctx)].Ints()")
	})
}

func TestAnExpandedCellIsPlainGoAndGivesTheSame(t *testing.T) {
	s := newSession(t, kernel.Options{})
	run(t, s, someArrays)
	for _, c := range notations {
		plain, err := s.Expand(c[0])
		if err != nil {
			t.Fatalf("%s\n%s", c[0], full(err))
		}
		if again, err := s.Expand(plain); again != plain {
			t.Errorf("%s\nis not plain: it expands to\n%s%v", plain, again, err)
		}
		want(t, s, c[1], plain)
	}
	plain, _ := s.Expand("// Soft tissue.\nif true {\n\tv[v < 0] = -a[1, ::2] // none\n}")
	if text := "import \"github.com/gopherscope/gopherscope/gpu\"\n\n// Soft tissue.\nif true {\n\tv = v.With(a.Get(1, gpu.Span{Step: 2}).Neg(), v.Less(0)) // none\n}\n"; plain != text {
		t.Errorf("have\n%s\nwant\n%s", plain, text)
	}
}

func TestNotationInFunctionsThatAreCompiledAgain(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, someArrays, "type box struct{ n int }; p, by := box{3}, 2", "func f() any { return p.n - a[::2]*by }")
		want(t, s, "[4 2.5]", "by := 0.5", "f().(*gpu.Array).Float64s()")
		want(t, s, "[1 1]", "gpu := 1", "by := 2; a := b", "f().(interface{ Ints() []int }).Ints()")
	})
}

func TestSlipsInNotationSayWhatToWrite(t *testing.T) {
	s := newSession(t, kernel.Options{})
	run(t, s, someArrays, "same := a == b; xs := []int{1, 2}")
	for _, c := range [][2]string{
		{`a > 0 & b < 1`, "write a > 0 && b < 1"},
		{`a[a == 0.5 | b+1 == 1]`, "write a == 0.5 || b+1 == 1"},
		{`v > 0 & v.Less(1)`, "write v > 0 && v.Less(1)"},
		{`0 < a < 1`, "write 0 < a && a < 1"},
		{`if a > 0 {}`, "write (a > 0).Any() or (a > 0).All()"},
		{`for !a {}`, "write (!a).Any()"},
		{`func f() { switch { case m[0, 1] < 2: } }`, "from At or Item"},
		{`var ok bool = a > 0`, "cannot use a > 0 (value of type *gpu.Array) as bool value in variable declaration; Any or All"},
		{`a[a == b]`, "a.Equal(b)"}, {`(a == b).Sum()`, "a.Equal(b)"}, {`gpu.Where(same, a, b)`, "a.Equal(b)"}, {`a > 0 && a != b`, "a.NotEqual(b)"},
		{`(a + 1) ** 2`, "math.Pow((a + 1), 2)"},
		{`a[~(a > 0)]`, "written !(a > 0)"},
		{`m[:, None]`, "written nil"}, {`m[:, [2, 0]]`, "[]int{3, 0}"},
		{`float64(-m[:, 1])`, "cannot convert -m[:, 1] (value of type *gpu.Array) to type float64; Item"},
		{`x := 0.0; x += a[0]`, "use Item"},
		{`max(a)`, "a.Max()"}, {`len(a)`, "Shape"}, {`a + xs`, "gpu.FromSlice"}, {`xs[::2]`, "only arrays and volumes"},
		{`m[:, 1`, "never closed"}, {`m[:, missing]`, "undefined: missing"}, {`m[1:2:3:4]`, "one : too many"}, {`m[:, 1+]`, "found ']'"}, {`m[:, , 1]`, "syntax error"}, {`m[1..., :]`, "syntax error"},
		{`a.Abs()[0] = 1`, "cannot assign to a.Abs()"},
		{`ndimage.Dice(v, v)`, "b.AlignTo(a).Data"}, {`v.Dot(v)`, "b.AlignTo(a).Data"},
		{"func f(x *gpu.Array) {}\nf(v + 1)", "cannot use v + 1 (value of type *volume.Volume) as *gpu.Array value in argument to f; a volume's array is its Data"},
		{`v[1:] - v[:1]`, "ResampleOnto"}, {`w := v; w[0] = v[1]`, "ResampleOnto"},
	} {
		fail(t, s, c[0], c[1])
	}
}

func TestErrorsInNotationPointAtTheUsersText(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, someArrays)
		e := fail(t, s, "x := m[:, ::2] + m[..., wrong]", "undefined: wrong")
		if lines := []string{"cell 2, line 1", "    x := m[:, ::2] + m[..., wrong]", strings.Repeat(" ", 28) + "^"}; !slices.Equal(e.Traceback, lines) {
			t.Errorf("the traceback is %q", e.Traceback)
		}
		e = fail(t, s, "func f() any {\n\treturn 1 +\n\t\tm[:, 7]\n}\nf()", "index 7 is out of range for axis 1")
		if lines := []string{"cell 3, line 3, in f", "    m[:, 7]", "cell 3, line 5", "    f()"}; !slices.Equal(e.Traceback, lines) {
			t.Errorf("the traceback is %q", e.Traceback)
		}
		if e = fail(t, s, "absent[..., ::2]", "undefined: absent"); len(e.Traceback) != 3 {
			t.Errorf("the traceback is %q", e.Traceback)
		}
		e = fail(t, s, "w := v\nw = m * v", "do not broadcast")
		if lines := []string{"cell 5, line 2", "    w = m * v"}; !slices.Equal(e.Traceback, lines) {
			t.Errorf("the traceback is %q", e.Traceback)
		}
	})
}

func TestCompletionAndHelpInNotation(t *testing.T) {
	s := newSession(t, kernel.Options{})
	run(t, s, someArrays)
	for code, name := range map[string]string{
		"m[:, ::2].Me": "Mean", "(a*2 + 1).Arg": "ArgMax", "m[..., cal": "calls", "x := 1 - m[1:, 0]\nx[x > 0 && x.IsF": "IsFinite",
		"(v[0, 1:] - 40).Spa": "Spacing", "(v > 0).Su": "Sum", "func f() { m[0, :] += math.Sqrt(a).Cl": "Clamp", "m[1:, math.Sq": "Sqrt",
	} {
		if names, _ := s.Complete(code, len(code)); !slices.ContainsFunc(names, func(s kernel.Symbol) bool { return s.Name == name }) {
			t.Errorf("%s completes to %v", code, names)
		}
	}
	code := "y := m[:, 1:][m[:, 1:] > 0].Mean("
	if help, _ := s.Describe(code, len(code)); !strings.HasPrefix(help.Doc, "Mean returns the mean") {
		t.Errorf("the help is %+v", help)
	}
}
