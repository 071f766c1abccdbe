package arfi

import (
	"math"
	"math/rand/v2"
)

// The simulated echoes. Depths are in samples, and lengths across in metres.
const (
	samples     = 512
	sampleDepth = 1540 / (2 * 40e6)
	cycle       = 8 // samples of the carrier
	bandwidth   = 0.6
	beamRadius  = 0.2e-3 // the deviation of its Gaussian, which is cut at three
	pushDepth   = 4e-3   // the deviation of the push along the beam

	firstLine, linePitch = 24, 4 // in nodes, from the push

	scatterersPerArea = 100e6
	overhang          = 24 // of the scatterers beyond the record

	// Scatterers are sorted into cells of depth, which start a margin before the record.
	cellSamples, margin = 16, 32
	cells               = (samples + 2*margin) / cellSamples

	// The pulse is tabulated at delays of a fraction of a sample, and interpolated between them.
	phases, pulseSamples, pulseLead = 64, 40, 19
)

// A speckle is the scatterers of some boxes, as each line sees them.
type speckle struct {
	// Each has 4 values: its depth within its cell, its amplitude, its place in nodes, and the samples that 1 µm moves it.
	scatterers []float64
	starts     []int32 // for each line, where the scatterers of each cell begin, and their end

	reach                  int       // no scatterer moves so many samples
	pulses                 []float64 // a row for each phase, with zeros that let a pulse lie anywhere in a cell's span
	pulsePitch, pulseStart int
}

// span is the number of samples that a cell's pulses can touch, rounded up to whole vectors.
func (s *speckle) span() int { return (cellSamples + pulseSamples + 2*s.reach + 7) / 8 * 8 }

func newSpeckle(p Phantom, firstBox, boxes int, largestMotion float64) *speckle {
	s := &speckle{reach: 1 + int(1.01e-6*largestMotion/sampleDepth)}
	s.pulseStart = cellSamples + 2*s.reach
	s.pulsePitch = s.pulseStart + s.span()
	s.pulses = make([]float64, (phases+1)*s.pulsePitch)
	deviation := math.Sqrt(2*math.Ln2) / (math.Pi * bandwidth) * cycle
	for i := range (phases + 1) * pulseSamples {
		phase, n := i/pulseSamples, i%pulseSamples
		t := float64(n-pulseLead) - float64(phase)/phases
		s.pulses[phase*s.pulsePitch+s.pulseStart+n] = math.Exp(-t*t/(2*deviation*deviation)) * math.Cos(2*math.Pi*t/cycle)
	}
	for box := firstBox; box < firstBox+boxes; box++ {
		s.scatter(rand.New(rand.NewPCG(uint64(p.Seed), uint64(box))), p.Lines)
	}
	return s
}

// scatter adds one box.
func (s *speckle) scatter(random *rand.Rand, lines int) {
	const radius, depth = beamRadius / gridStep, samples + 2*overhang
	type point struct{ x, z, amplitude float64 }
	var byCell [cells][]point
	width := float64((lines-1)*linePitch) + 6*radius
	for range int(math.Round(scatterersPerArea * width * gridStep * depth * sampleDepth)) {
		c := point{pushColumn + firstLine - 3*radius + width*random.Float64(), depth*random.Float64() - overhang, random.NormFloat64()}
		cell := int(c.z+margin) / cellSamples
		byCell[cell] = append(byCell[cell], c)
	}
	for line := range lines {
		for cell, points := range byCell {
			s.starts = append(s.starts, int32(len(s.scatterers)/4))
			for _, c := range points {
				if off := (c.x - float64(pushColumn+firstLine+line*linePitch)) / radius; math.Abs(off) < 3 {
					z := (c.z - samples/2) * sampleDepth / pushDepth
					s.scatterers = append(s.scatterers,
						c.z+margin-float64(cell*cellSamples), c.amplitude*math.Exp(-off*off/2), c.x, 1e-6/sampleDepth*math.Exp(-z*z/2))
				}
			}
		}
		s.starts = append(s.starts, int32(len(s.scatterers)/4))
	}
}
