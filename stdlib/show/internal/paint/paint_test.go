package paint

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// The lightness L* of CIE 1976 must rise about evenly along a perceptual ramp.
func TestRampsRiseEvenlyInLightness(t *testing.T) {
	lightness := func(r *Ramp, i int) float64 {
		linear := func(c uint8) float64 { return math.Pow((float64(c)/255+0.055)/1.055, 2.4) }
		return 116*math.Cbrt(max(0.2126*linear(r[i].R)+0.7152*linear(r[i].G)+0.0722*linear(r[i].B), 0.0026)) - 16
	}
	for name, r := range map[string]*Ramp{"gray": Gray, "viridis": Viridis, "inferno": Inferno} {
		even := (lightness(r, 255) - lightness(r, 15)) / 8
		for i := 15; i < 255; i += 30 {
			if step := lightness(r, i+30) - lightness(r, i); step < 0.7*even || step > 1.3*even {
				t.Errorf("%s rises by %.1f at %d, against %.1f on average", name, step, i, even)
			}
		}
	}
}

func TestTickLabelsAreTrueAndDistinct(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		s := Scale{Low: math.Pow(10, 60*random.Float64()-30), Log: random.IntN(2) == 0}
		if s.High = s.Low * (1 + math.Pow(10, 20*random.Float64()-10)); !s.Log && random.IntN(2) == 0 {
			s.Low = -s.High * random.Float64()
		}
		labelled, before := 0, -1.0
		for _, tick := range Ticks(s.Low, s.High, s.Log) {
			if tick.Label == "" {
				continue
			}
			read, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
			if level := s.Level(tick.Value); err != nil || math.Abs(s.Place(read)-level) > 1e-3 || level <= before {
				t.Fatalf("%+v has %q at %v", s, tick.Label, tick.Value)
			}
			labelled, before = labelled+1, s.Level(tick.Value)
		}
		if labelled < 2 || labelled > 10 {
			t.Fatalf("%+v has %d labels", s, labelled)
		}
	}
}
