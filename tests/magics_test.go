package tests

import (
	"regexp"
	"testing"
)

// shows runs the cells in order, each given as its source and a pattern for all that it shows.
func (d *desk) shows(engine string, cells ...[2]string) []storedCell {
	d.Helper()
	var sources []string
	for _, c := range cells {
		sources = append(sources, c[0])
	}
	d.writeNotebook("in.ipynb", sources...)
	d.try(program(d), "run", "in.ipynb", "-o", "out.ipynb", "--allow-errors", "--engine", engine, "--device", "cpu")
	got := d.codeCells("out.ipynb")
	for i, c := range cells {
		if !regexp.MustCompile("(?s)^(" + c[1] + ")$").MatchString(got[i].text()) {
			d.Errorf("%s\nshows %q, want %q", c[0], got[i].text(), c[1])
		}
	}
	return got
}

func TestMagics(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		d.write("a folder/file", "")
		d.env = append(d.env, "API_TOKEN=hush", "CUDA_VISIBLE_DEVICES=")
		d.shows(engine, [][2]string{
			{"%help", `.*%who.*%time.*%timeit.*%device.*%reset.*%cd.*%env.*!COMMAND.*`},
			{"%who", "There are no variables.\n"},
			{"a := gpu.Zeros(gpu.Float32, 4, 5)\nxs := make([]int16, 3)\nn := 0\nv := volume.New(gpu.Zeros(gpu.Uint8, 8, 9, 10))\n%who",
				`name +type +shape +device +bytes\na +\*gpu.Array +4x5 float32 +cpu +80\nn +int +8\nv +\*volume.Volume +8x9x10 uint8 +cpu +[789]\d\d\nxs +\[\]int16 +3 +6\n`},
			{"v.Data.Free()\ns := sparse.FromTriplets(7, 9, []int{0}, []int{0}, []float64{1})\n%who", `.*CSR +7x9 +cpu.*8x9x10 uint8 +freed +\d{1,3}\n.*`},
			{"%time for range 3 {\n\tn++\n}\nn", `Wall time: [\d.]+ [nµm]?s\n3`},
			{"%%time\nm := 5\ntime.Sleep(1100 * time.Millisecond)\nm", `Wall time: [\d.]+ s\n5`},
			{"%timeit time.Sleep(20 * time.Millisecond) // a comment", `\d{2,3}(\.\d)? ms ± .* per loop .*`},
			{"%timeit len(xs)", `[\d.]+ [nµ]s ± .*`},
			{"%explain gpu.Arange(gpu.Float32, 1000).Add(1).Sqrt()", `pass +result.*\n1 +float32 \[1000\] +0 B +3.9 KiB .* As Add Sqrt\npasses: 1, .*`},
			{"%explain", `.*nothing follows.*`},
			{"%timeit missing()", `compile error: .*missing.*`},
			{"%expand a[a < 0] = 1", `a = a.With\(1, a.Less\(0\)\)\n`},
			{"%timeit a[:, 1:] + 1", `[\d.]+ [nµm]s ± .*`},
			{"!(a[:2, 0] > 0) // not a command", `uint8 \[2\] on cpu\n\[1 1\]`},
			{"row := a[0, :2]\n!row * 3", `int32 \[2\] on cpu\n\[3 3\]`},
			{"%device cpu", `cpu.*`},
			{"%device cuda", `error: %device: .*cuda.*`},
			{"%cd \"a folder\"\n!ls\n%cd -", ".*/a folder\nfile\n.*"},
			{"%cd absent", "error: %cd: .*absent.*"},
			{"%env GREETING=a b\n%env GREETING\n!echo $GREETING | tr a-z A-Z\nos.Getenv(\"GREETING\")", "a b\nA B\n\"?a b\"?"},
			{"%env", ".*API_TOKEN=<hidden>\n.*GREETING=a b\n.*"},
			{"!echo out; exit 3\n\"not reached\"", "out\nerror: .*exit status 3"},
			{"?strings.ToUpper", `func .*ToUpper\(s string\) string\n\n.*upper case.*`},
			{"a.Sum?", `func .*Sum\(.*`},
			{"?absent", "error: nothing is known of absent"},
			{"%nonsense", "error: %nonsense: no such magic.*"},

			// Go that looks like a magic stays Go.
			{"done := false\n!done", "true"},
			{"!strings.Contains(\"a\", \"b\")", "true"},
			{"len(`\n%who\n!ls\n`)", "10"},
			{"n > 0 &&\n!done", "true"},

			// A cell cannot lose the streams for those after it.
			{"os.Stdout.Close(); os.Stderr.Close();", ""},
			{"fmt.Print(\"out\"); Display(display.Markdown(\" \")); log.Print(\"err\")", "out .*err\n"},

			{"%reset\n%who\nn", "There are no variables.\ncompile error: .*undefined: n.*"},
		}...)
	})
}

func TestOutputKeepsItsOrder(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		cells := d.shows(engine, [2]string{`log.SetFlags(0)
			fmt.Print("a"); Display(display.Markdown("b")); log.Print("c"); Display(display.Markdown("d")); os.Stdout.WriteString("e")
			!echo f
			for i := range 100 { display.Update("id", display.Markdown(fmt.Sprint(i))) }
			"g"`, "abc\ndef\n99\"?g\"?"})
		if o := cells[0].Outputs; len(o) != 7 || o[0].Name != "stdout" || o[2].Name != "stderr" {
			d.Errorf("got %+v", o)
		}
	})
}

func TestGophernotesNotebook(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		cells := d.shows(engine, [][2]string{
			{"%go111module on\n$echo $HOME  'a b'\nimport \"display\"\ndisplay.Latex(`\\mu`)", `\$HOME 'a b'\n\\mu`},
			{"type Page struct{ n int }\nfunc (p Page) HTML() string { return fmt.Sprint(\"<b>\", p.n) }\n" +
				"func (p Page) Markdown() string { return \"*m*\" }\nPage{7}", ".*7.*"},
			{"type Whole struct{}\nfunc (*Whole) Render() display.Data { return display.SVG(\"<svg/>\") }\n&Whole{}", "image/svg.*"},
			{"type Simple int\nfunc (Simple) SimpleRender() map[string]interface{} { return display.MIMEMap{display.MIMETypeJSON: []int{1}} }\n" +
				"var r display.SimpleRenderer = Simple(1)\nr", ".*"},
			{"Display(display.Auto(Page{8}))", ".*"},
			{"import \"gonum.org/v1/gonum/stat\"\nstat.Mean(mat.NewDense(1, 2, []float64{1, 3}).RawRowView(0), nil)", "2"},
			{"import (\n\"gonum.org/v1/plot\"\n\"gonum.org/v1/plot/plotter\"\n\"gonum.org/v1/plot/plotutil\"\n\"gonum.org/v1/plot/vg\"\n)\n" +
				"p := plot.New()\nplotutil.AddLines(p, plotter.XYs{{X: 0, Y: 0}, {X: 1, Y: 1}})\n" +
				"w, _ := p.WriterTo(2*vg.Inch, vg.Inch, \"png\")\ndisplay.Any(display.MIMETypePNG, w)", "image/png.*"},
			{"jobs, answers := make(chan int), make(chan int)\ngo func() { for j := range jobs { answers <- 2 * j } }()", ""},
			{"jobs <- 21\n<-answers", "42"},
			{"type Bad struct{}\nfunc (Bad) HTML() string { panic(\"cannot draw\") }\nBad{}", "panic: .*cannot draw.*"},
			{"var none *Whole\nnone", ".*nil.*"},
		}...)
		for i, want := range []map[string]string{
			{"text/latex": `$\mu$`}, {"text/html": "<b>7", "text/markdown": "*m*"}, {"image/svg+xml": "<svg/>"},
			{"application/json": "1"}, {"text/html": "<b>8"}, 6: {"image/png": "iVBORw0KGgo"},
		} {
			for mime, part := range want {
				if found := forms(mime, cells[i]); len(found) != 1 {
					d.Errorf("cell %d has %d outputs of %s", i+1, len(found), mime)
				} else {
					contains(d, found[0], part)
				}
			}
		}
	})
}
