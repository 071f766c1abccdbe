package graphcut

import (
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestTheCertificateCatchesWrongAnswers(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// Two nodes, with terminals 5 and -4, and a link of 3.
		p, link := &problem{}, d.Full(gpu.Int32, 3)
		if err := p.prepare(Grid{Terminals: d.FromSlice([][]int{{5, -4}}), Links: []*gpu.Array{link, link}}, Options{}); err != nil {
			t.Fatal(err)
		}
		for name, c := range map[string]struct {
			object       []uint8
			right, left  [2]int32
			flow, energy int
			faulty       bool
		}{
			"the optimum":         {[]uint8{1, 0}, [2]int32{0, 0}, [2]int32{0, 6}, 3, 3, false},
			"a worse mask":        {[]uint8{1, 1}, [2]int32{0, 0}, [2]int32{0, 6}, 3, 4, false},
			"too little flow":     {[]uint8{1, 0}, [2]int32{1, 0}, [2]int32{0, 5}, 2, 3, false},
			"too much flow":       {[]uint8{1, 0}, [2]int32{-1, 0}, [2]int32{0, 7}, 4, 3, true},
			"flow from nowhere":   {[]uint8{1, 0}, [2]int32{0, 0}, [2]int32{0, 5}, 3, 3, true},
			"an arc off the grid": {[]uint8{1, 0}, [2]int32{0, 1}, [2]int32{0, 6}, 3, 3, true},
		} {
			residuals := d.FromSlice([][2]int32{c.right, c.left, {}, {}})
			if flow, energy, faults := kernelsFor(p).certify(d.FromSlice(c.object), residuals, false); flow != c.flow || energy != c.energy || faults > 0 != c.faulty {
				t.Errorf("%s: flow %d, energy %d, %d faults", name, flow, energy, faults)
			}
		}
	})
}
