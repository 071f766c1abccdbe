package arfi_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
)

// The wave is the closed form, and the truth is √(E/3ρ). Viscosity makes the crest up to 9% faster than that.
func TestARecordThatCutsTheWaveGivesItsSpeedOrNone(t *testing.T) {
	const tolerance, whole = 0.1, 140
	for _, p := range []arfi.Phantom{{Modulus: 1.5}, {Modulus: 3}, {Modulus: 1.5, Viscosity: -1}} {
		p.Frames, p.Device = whole, gpu.CPU()
		wave, truth := arfi.ExactWave(p, []float64{3.12, 3.64, 4.16, 4.68}).As(gpu.Float32), math.Sqrt(p.Modulus/3)
		for _, lines := range []int{3, 4} {
			for _, r := range [][2]int{{0, 30}, {0, 40}, {0, 50}, {0, 55}, {0, 60}, {0, 70}, {0, 80}, {0, 100}, {0, whole}, {25, whole}, {40, whole}} {
				field, o := wave.Slice(0, 0, lines).Slice(1, r[0], r[1]), arfi.FieldOptions{Pitch: 0.52, FrameRate: 10e3}
				given, box := o, arfi.Options{}
				given.To = o.Pitch * float64(lines-1)
				traces := arfi.Spline(arfi.LowPass(field.Diff(-1), box), box)
				speed := arfi.Radon(traces, box)
				for name, speeds := range map[string]*gpu.Array{
					"the map":         must(arfi.MapField(t.Context(), field, o)).Speed,
					"the field":       must(arfi.MeasureField(t.Context(), field, o)).Speeds,
					"a given stretch": must(arfi.MeasureField(t.Context(), field, given)).Speeds,
					"the box":         arfi.Gate(speed, arfi.Quality(traces, speed, box), box),
				} {
					name = fmt.Sprintf("%s of %g kPa and %g Pa·s, from %d lines and the frames %v", name, p.Modulus, p.Viscosity, lines, r)
					for _, got := range valid(speeds) {
						near(t, name, got, truth, tolerance*truth)
					}
					if r[0] == 0 && r[1] >= 80 && len(valid(speeds)) == 0 { // the crest is past by frame 65
						t.Errorf("%s has no speed", name)
					}
				}
			}
		}
	}
}

func TestEchoesThatEndWithinASoftPulse(t *testing.T) {
	const boxes, lines, frames = 6, 3, 60
	p := arfi.Phantom{Modulus: 3, Rows: 1, Columns: boxes, Lines: lines, Frames: frames, Device: gpu.CPU()}
	rf, o := must(arfi.Simulate(t.Context(), p)).RF.Index(0, 0), arfi.FieldOptions{Pitch: 0.52, FrameRate: 10e3}
	for box := range boxes {
		field := arfi.Field(rf.Index(0, box), arfi.Options{})
		speeds := valid(must(arfi.MapField(t.Context(), field, o)).Speed)
		if len(speeds) < field.Shape()[0]/2 {
			t.Fatalf("box %d has %d valid places", box, len(speeds))
		}
		// Viscosity adds 5%, and the noise of one box about as much.
		near(t, "the map's median", gpu.CPU().FromSlice(speeds).Percentiles(50)[0], 1, 0.15)
		if r := must(arfi.MeasureField(t.Context(), field, o)); !math.IsNaN(r.Speed) {
			near(t, "the field's speed", r.Speed, 1, 0.2)
		}
	}
}
