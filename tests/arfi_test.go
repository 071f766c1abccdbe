package tests

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestTheElastographyPaper(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("run", "arfi", "--device", "cpu", "--html", "out.html", "--results", "out.json")
	contains(t, d.read("out.html"), "All data here are simulated", "Radon transform")
	results := d.results()
	series := func(name string) (list []float64) {
		for _, v := range results.Values[name].([]any) {
			list = append(list, v.(float64))
		}
		return list
	}
	if snr, cnr := series("snr"), series("cnr"); len(snr) != 4 || len(cnr) != 4 || !slices.IsSorted(snr) || cnr[2] <= 5 {
		t.Errorf("SNR %v should rise, and CNR %v be above 5 at 200 µs", snr, cnr)
	}
	for _, name := range []string{"snr", "cnr"} {
		for i, double := range series(name + "_float64") {
			if single := series(name)[i]; math.Abs(single/double-1) > 0.001 {
				t.Errorf("%s %d is %v in float32 and %v in float64", name, i, single, double)
			}
		}
	}
	// The prototype's means, within 3 deviations of the difference of two means of 12 and of 64 boxes.
	near(t, "the lesion's kPa", []any{results.Values["lesion_kpa"]}, 3.7, 39.2)
	near(t, "the background's kPa", []any{results.Values["background_kpa"]}, 0.53, 10.9)
	for _, claim := range results.Claims {
		name, note, want := claim["name"].(string), claim["note"].(string), "reproduced"
		switch {
		case strings.Contains(note, "no GPU") || strings.HasPrefix(name, "the values"):
			want = "not testable"
		case strings.Contains(name, "time"):
			continue
		case strings.Contains(name, "tracking range"):
			want = "differs"
		}
		if claim["verdict"] != want {
			t.Errorf("want %s: %v", want, claim)
		}
	}
}

// shearSpeed runs the recipe, and returns the speed that it records, or NaN, and all that it says.
func (d *desk) shearSpeed(parameters ...string) (speed float64, said string) {
	d.Helper()
	args := []string{"run", "shear-speed", "--results", "out.json"}
	for _, p := range parameters {
		args = append(args, "-p", p)
	}
	o := d.try(program(d), args...)
	if o.status != 0 {
		d.Fatalf("%q: status %d\n%s", parameters, o.status, o.stderr)
	}
	speed, ok := d.results().Values["shear_speed"].(float64)
	if !ok {
		speed = math.NaN()
	}
	return speed, o.stdout + o.stderr
}

func TestShearSpeedOnDukesField(t *testing.T) {
	t.Parallel()
	d, input := newDesk(t), "input="+testenv.Data(t, "ultrasound/duke_fem_10kPa_pml.mat")
	speed, _ := d.shearSpeed(input, "variable=arfidata", "dx=0.2", "dt=0.5", "output=speeds.csv")
	saved, err := table.Read(d.path("speeds.csv"))
	must(t, err)
	speeds, err := saved.Floats("speed")
	must(t, err)
	if len(speeds) != 151 {
		t.Fatalf("the table has %d depths", len(speeds))
	}
	near(t, "the speed, and that at the focus", []any{speed, speeds[75]}, 0.05*1.857, 1.857, 1.857)
	_, said := d.shearSpeed(input, "dx=0.2", "dt=10") // as the file has it
	contains(t, said, "check the units", "modulus_kpa = null")
}

func TestShearSpeedOnOnesOwnFiles(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	save := func(name string, a *gpu.Array) { must(t, volume.Write(d.path(name), volume.New(a))) }
	scan, err := arfi.Simulate(t.Context(), arfi.Phantom{Modulus: 25, Rows: 1, Columns: 1, Lines: 10, Device: gpu.CPU()})
	must(t, err)
	rf := scan.RF.Reshape(10, 100, 512)
	save("rf.npy", rf)
	turns := gpu.CPU().Arange(gpu.Float32, 512).Mul(-2 * math.Pi / 8)
	save("iq.npy", arfi.Analytic(rf).Mul(gpu.Complex(turns.Cos(), turns.Sin())).SliceStep(-1, 0, 512, 2).Transpose(2, 0, 1))
	save("plane.npy", scan.Wave.Reshape(80, 100).Transpose())
	save("still.npy", rf.Take(1, gpu.CPU().Zeros(gpu.Int32, 100)).Add(gpu.CPU().Normal(gpu.Float32, 1, 10, 100, 512).Mul(60)))

	want := math.Sqrt(25.0 / 3)
	for _, parameters := range []string{
		"input=rf.npy dx=0.52 axes=lateral,time,depth output=plot.png",
		"input=iq.npy dx=0.52 fs=20e6 demodulation=5e6 method=peak output=speeds.npy",
		"input=plane.npy dx=0.13 axes=depth,time,lateral stretch=3,9 mode=displacement",
	} {
		speed, _ := d.shearSpeed(strings.Fields(parameters + " dt=0.1")...)
		near(t, "the speeds for "+parameters, []any{speed}, 0.05*want, want)
	}
	if !d.exists("plot.png") || !d.exists("speeds.npy") {
		t.Error("an output is missing")
	}
	if speed, said := d.shearSpeed("input=still.npy", "dx=0.52", "dt=0.1", "axes=lateral,time,depth"); !math.IsNaN(speed) || !strings.Contains(said, "no clear shear wave") {
		t.Errorf("with no push the speed is %v:\n%s", speed, said)
	}

	save("line.npy", rf.Slice(0, 0, 1))
	d.write("speeds.csv", "earlier speeds")
	for parameters, cause := range map[string]string{
		"dt=0": "give dx", "fs=40": "not MHz", "input=line.npy": "1 lateral positions", "axes=depth,time,time": "once each",
		"output=./rf.npy": "would replace rf.npy", "output=speeds.xlsx": ".csv",
	} {
		args := []string{"run", "shear-speed"}
		for _, p := range []string{"input=rf.npy", "dx=0.52", "dt=0.1", "axes=lateral,time,depth", "output=speeds.csv"} {
			if name, _, _ := strings.Cut(p, "="); strings.HasPrefix(parameters, name+"=") {
				continue
			}
			args = append(args, "-p", p)
		}
		d.fails(1, cause, append(args, "-p", parameters)...)
	}
	if d.read("speeds.csv") != "earlier speeds" {
		t.Error("a failed run replaced the speeds")
	}
}
