package ultrasound_test

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

type fields = map[string]any

func TestSettingsComeFromTheFile(t *testing.T) {
	s := probe(ultrasound.Wave{Angle: -7, Delay: 1e-6}, ultrasound.Wave{Focus: -20})
	s.Elements, s.Start = 40, 2e-6
	rf := huygens(s, 8i, 300)
	rf = gpu.Concat(2, rf, rf.Mul(2), rf.Mul(3))
	read := func(variables fields, o ultrasound.ReadOptions) (*ultrasound.Recording, error) {
		path := filepath.Join(t.TempDir(), "a.mat")
		if err := files.WriteMAT(path, variables); err != nil {
			t.Fatal(err)
		}
		return ultrasound.Read(path, o)
	}
	param := func(changes ...any) fields {
		p := fields{"Fs": 20e6, "fc": carrier, "pitch": s.Pitch / 1e3, "t0": 2e-6, "radius": math.Inf(1), "TXdelay": [][]float64{firing(s, s.Waves[0]), firing(s, s.Waves[1])}}
		for change := range slices.Chunk(changes, 2) {
			p[change[0].(string)] = change[1]
		}
		return p
	}
	type options = ultrasound.ReadOptions
	for name, r := range map[string]*ultrasound.Recording{
		"a struct":       must(read(fields{"RF": rf, "param": param()}, options{})),
		"plain":          must(read(param("RF", rf), options{})),
		"the nearest":    must(read(fields{"b": fields{"RF": rf, "p": param()}, "a": param("Fs", 1e6)}, options{})),
		"given":          must(read(param("RF", rf, "pitch", s.Pitch), options{Setup: ultrasound.Setup{Pitch: s.Pitch}})),
		"other axes":     must(read(param("RF", rf.T()), options{Axes: "transmissions, elements, samples"})),
		"frames as well": must(read(param("RF", rf.Reshape(300, 40, 3, 2).Transpose(0, 1, 3, 2)), options{})),
	} {
		got := r.Setup
		if len(got.Waves) != 2 || !r.Data.To(gpu.CPU()).Equal(rf).All() {
			t.Fatalf("%s: %v", name, r)
		}
		text := fmt.Sprintf("%g %g %.4f %g %g %.2f %.2f %.2f", got.SamplingRate, got.Carrier, got.Pitch, got.Start, got.Radius, got.Waves[0].Angle, 1e6*got.Waves[0].Delay, got.Waves[1].Focus)
		if text != "2e+07 5e+06 0.1540 2e-06 0 -7.00 1.00 -20.00" || !strings.Contains(fmt.Sprint(r.Assumptions), "1540") {
			t.Errorf("%s: %s, assuming %q", name, text, r.Assumptions)
		}
	}
	for cause, variables := range map[string]fields{
		"give fs (the sampling rate, in Hz), and carrier": {"RF": rf, "pitch": 3e-4},
		"the pitch is 300":       param("RF", rf, "pitch", 0.3),
		"differ":                 {"RF": rf, "a": param(), "b": param("fc", 4e6)},
		"only 6 elements":        param("RF", rf.Transpose(0, 2, 1), "TXdelay", nil),
		"swing along the third":  param("RF", rf.Slice(2, 0, 1).Mul(gpu.CPU().Arange(gpu.Float64, 24)).T(), "TXdelay", nil),
		"has 40 elements":        param("RF", rf.Transpose(0, 2, 1), "Nelements", 40),
		"a row for each wave":    param("RF", rf.Transpose(1, 0, 2)),
		"swing along the second": param("RF", rf.Transpose(1, 0, 2), "TXdelay", nil),
		"give angles":            param("RF", rf, "TXdelay", nil, "angles", []float64{-0.1, 0.1}),
		"NaN":                    param("RF", rf.Sqrt()),
	} {
		if _, err := read(variables, options{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

// disk returns the measured recording of a rotating disk, and the grid on which it is usually shown.
func disk(t testing.TB) (path string, r *ultrasound.Recording, o ultrasound.Options) {
	path = testenv.Data(t, "ultrasound/PWI_disk.mat")
	o.Grid = ultrasound.Grid{Depth: gpu.Linspace(10, 35, 251), Lateral: gpu.Linspace(-12.5, 12.5, 251)}
	return path, must(ultrasound.Read(path)), o
}

func TestTheRotatingDisk(t *testing.T) {
	path, r, o := disk(t)
	images := must(ultrasound.Beamform(t.Context(), r.Data, r.Setup, o))

	saved := filepath.Join(t.TempDir(), "envelope.npy")
	if out, err := exec.Command(testenv.Tool(t, "python"), "-B", filepath.Join(testenv.Root(), "tests", "peers", "beamform.py"), path, "--save", saved).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	likeness := stat.Correlation(images.IQ.Abs().Float64s(), must(volume.Read(saved)).Data.Float64s(), nil)
	t.Logf("the envelope correlates at %.5f with SciPy's", likeness)
	near(t, "the correlation with SciPy's envelope", likeness, 1, 0.01)

	// A solid body's velocity along depth is proportional to the lateral place, whatever the depth.
	var x, z, v []float64
	for i, velocity := range ultrasound.Doppler(images).Velocity.Float64s() {
		if lateral, depth := 0.1*float64(i%251)-12.5, 0.1*float64(i/251)+10; math.Hypot(lateral+0.8, depth-22.5) < 8 {
			x, z, v = append(x, lateral), append(z, depth), append(v, velocity)
		}
	}
	offset, slope := stat.LinearRegression(x, v, nil, false)
	explained := stat.RSquared(x, v, nil, offset, slope)
	t.Logf("%.1f rad/s about x = %.2f mm explains %.4f of the velocity's variance", 1e3*slope, -offset/slope, explained)
	near(t, "the share of the velocity that a line explains", explained, 1, 0.02)
	near(t, "the velocity's correlation with depth", stat.Correlation(z, v, nil), 0, 0.05)
}

// BenchmarkDisk has its peer in tests/peers/beamform.py.
func BenchmarkDisk(b *testing.B) {
	_, r, o := disk(b)
	former := must(ultrasound.NewBeamformer(r.Setup, o))
	for name, data := range map[string]*gpu.Array{"RF": r.Data, "IQ": ultrasound.Demodulate(r.Data, r.Setup), "one frame": r.Data.Slice(2, 0, 1).Compute()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(former.Form(b.Context(), data)).IQ.Free()
				data.Device().Wait()
			}
		})
	}
}
