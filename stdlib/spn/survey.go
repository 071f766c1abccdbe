package spn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

// A survey is readings, gathered into patches, and what each patch would read from a source at each node.
type survey struct {
	*body
	original *mesh.Mesh // the user's, of which the body's is a refinement
	halved   halvings
	readings []Reading
	probes   []probe // of each reading
	colours  []*experiment
	given    []float64 // each colour's strength, or nil if they are to be found
	views    []view
	rows     int // the patches of all views
	shots    int // the runs of photons so far
}

// A view is the readings at one wavelength under one exciting source.
type view struct {
	colour  int
	members []int     // its readings
	gain    []float64 // at each node: the fluence that excites a dye, or nil
	first   int       // of its rows
	*patches
}

// patches are those of the views that have the same colour and the same places.
type patches struct {
	groups [][]int // places in a view's members
	means  []probe
	worth  []float32 // for each node, what each patch reads from a source there
}

func newSurvey(ctx context.Context, m *Model, readings []Reading, o Options) (*survey, error) {
	bands, err := o.emitted()
	if err != nil {
		return nil, err
	}
	if _, err := m.filledWith(bands[0].Tissues); err != nil {
		return nil, bands[0].failure(err)
	}
	v := &survey{readings: readings, original: m.mesh}
	if v.probes, err = m.onTheSkin(ctx, readings); err != nil {
		return nil, err
	}
	if o.Order == 0 {
		if m, o, err = v.sharpen(ctx, m, o); err != nil {
			return nil, err
		}
	}
	for _, band := range bands {
		x, err := m.filledWith(band.Tissues)
		if err != nil {
			return nil, band.failure(err)
		}
		v.body, v.colours, v.given = m.body, append(v.colours, x), append(v.given, cmp.Or(band.Strength, 1))
	}
	if len(bands) > 1 && !slices.ContainsFunc(bands, func(b Band) bool { return b.Strength > 0 }) {
		v.given = nil
	}
	if err := v.sortIntoViews(bands, len(o.Sources)); err != nil {
		return nil, err
	}
	if o.Dye != nil {
		o.Dye = nil
		excitation, err := o.solver()(ctx, m, o)
		if err != nil {
			return nil, err
		}
		for i := range v.views {
			v.views[i].gain = excitation.Fluence[readings[v.views[i].members[0]].Source]
		}
	}
	for i := range v.views {
		if err := v.cover(ctx, i, o); err != nil {
			return nil, err
		}
		v.views[i].first, v.rows = v.rows, v.rows+len(v.views[i].groups)
	}
	return v, nil
}

// sharpen halves coarse elements under the bright readings. They would blur the photons' spot, and a source would be moved towards
// the skin to make up for that.
func (v *survey) sharpen(ctx context.Context, m *Model, o Options) (*Model, Options, error) {
	const rounds, bright, longest = 2, 0.1, 1.05 // the last in mm
	brightest := slices.MaxFunc(v.readings, func(a, b Reading) int { return cmp.Compare(a.Value, b.Value) }).Value
	for range rounds {
		lit, chosen := map[int]bool{}, []int(nil)
		for i, p := range v.probes {
			for _, node := range p.nodes {
				lit[node] = lit[node] || v.readings[i].Value > bright*brightest
			}
		}
		for face, nodes := range m.skin.Faces {
			a, b, c := m.shell.Corners(face)
			if (lit[nodes[0]] || lit[nodes[1]] || lit[nodes[2]]) && tetra.Distance(a, b)+tetra.Distance(b, c)+tetra.Distance(c, a) > 3*longest {
				chosen = append(chosen, m.skin.Owners[face])
			}
		}
		finer, edges := m.halved(chosen)
		if finer == nil {
			break
		}
		if o.Dye != nil {
			x, err := newExperiment(ctx, m, o, false)
			if err != nil {
				return nil, o, err
			}
			o = x.carriedOver(o, edges)
		}
		m, v.halved = finer, append(v.halved, edges...)
		for i, p := range v.probes {
			var err error
			if v.probes[i], err = m.probe(Detector{At: p.centre}); err != nil {
				return nil, o, err
			}
		}
	}
	return m, o, nil
}

// emitted returns the bands of the light that FindSources looks for.
func (o Options) emitted() ([]Band, error) {
	switch {
	case o.Photons != 0 && (o.Photons < batches || o.Photons > mostPhotons):
		return nil, fmt.Errorf("want from %d to %g photons, have %d", batches, mostPhotons, o.Photons)
	case o.Frequency != 0 || o.Detectors != nil:
		return nil, errors.New("FindSources takes no Frequency, and its Detectors are the readings")
	case (o.Dye == nil) != (len(o.Sources) == 0) || o.Dye != nil && (o.Bands != nil || o.Dye.Yield != nil):
		return nil, errors.New("for fluorescence give Sources, Tissues and a Dye with no Yield; for bioluminescence, neither Sources nor a Dye")
	case o.Dye != nil:
		return []Band{{Tissues: o.Dye.Tissues}}, nil
	case o.Bands == nil:
		return []Band{{Tissues: o.Tissues}}, nil
	}
	return o.Bands, o.checkBands()
}

func (v *survey) sortIntoViews(bands []Band, sources int) error {
	places, wavelength := map[[2]int]int{}, v.readings[0].Wavelength
	for i, r := range v.readings {
		colour := slices.IndexFunc(bands, func(b Band) bool { return b.Wavelength == r.Wavelength })
		if len(bands) == 1 && r.Wavelength == wavelength && (wavelength == 0 || bands[0].Wavelength == 0) {
			colour = 0 // one wavelength needs no name
		}
		switch {
		case colour < 0 && r.Wavelength == 0:
			return fmt.Errorf("the tissues are given for %d wavelengths, and reading %d names none", len(bands), i)
		case colour < 0:
			return fmt.Errorf("there are no tissues for the wavelength %g of reading %d, counting from 0", r.Wavelength, i)
		case r.Source < 0 || r.Source >= max(sources, 1):
			return fmt.Errorf("reading %d is for the exciting source %d, and there are %d; both count from 0", i, r.Source, sources)
		}
		key := [2]int{colour, r.Source}
		if _, known := places[key]; !known {
			places[key], v.views = len(v.views), append(v.views, view{colour: colour})
		}
		v.views[places[key]].members = append(v.views[places[key]].members, i)
	}
	return nil
}

// cover gives a view its patches, and the same to the later ones that can share them.
func (v *survey) cover(ctx context.Context, i int, o Options) error {
	own := &v.views[i]
	if own.patches != nil {
		return nil
	}
	p, places, light := new(patches), make([]tetra.Point, len(own.members)), make([]float64, len(own.members))
	for k := range v.views {
		if other := &v.views[k]; other.colour == own.colour && slices.EqualFunc(own.members, other.members, func(a, b int) bool { return v.readings[a].At == v.readings[b].At }) {
			other.patches = p
			for place, r := range numeric.Pick(v.readings, other.members) {
				places[place], light[place] = r.At, light[place]+r.Value
			}
		}
	}
	const mostInAll, fewest = 160, 24
	p.groups = patchesOf(places, light, max(min(mostInAll/len(v.colours), mostInAll/2), fewest))
	for _, group := range p.groups {
		p.means = append(p.means, meanOf(numeric.Pick(v.probes, numeric.Pick(own.members, group))))
	}
	x := v.colours[own.colour].with(nil, nil)
	if o.Order == 0 {
		// Photons will make up for both: lumped masses keep the light above 0, and the equations need some scattering.
		const leastReduced = 0.2
		o.Lumped, x.tissues = true, slices.Clone(x.tissues)
		for k, t := range x.tissues {
			x.tissues[k].Scattering = max(t.Scattering, leastReduced/(1-t.Anisotropy))
		}
	}
	o.Tolerance = cmp.Or(o.Tolerance, 1e-7)
	s, err := x.assembled(o)
	if err != nil {
		return err
	}
	defer s.free()
	p.worth = raw.Make[float32](len(v.mesh.Nodes) * len(p.groups))
	return s.solve(ctx, "patches of skin", s.adjoints(p.means), func(patch int, u moments) {
		for node := range v.mesh.Nodes {
			p.worth[node*len(p.groups)+patch] = float32(u.fluence(node))
		}
	})
}

// addNode adds to each row what it reads from a source of the given power at a node.
func (v *survey) addNode(rows []float64, node int, power float64) {
	for i := range v.views {
		view, scale := &v.views[i], power
		if view.gain != nil {
			scale *= max(view.gain[node], 0)
		}
		own := rows[view.first:][:len(view.groups)]
		for k, worth := range view.worth[node*len(own):][:len(own)] {
			own[k] += scale * float64(worth)
		}
	}
}

// column returns what each row reads from a source of power 1 at a point, or nil if that is outside.
func (v *survey) column(at tetra.Point) []float64 {
	tet, weights := v.solid.Locate(at)
	if tet < 0 {
		return nil
	}
	rows := make([]float64, v.rows)
	for k, node := range v.mesh.Tets[tet] {
		v.addNode(rows, node, weights[k])
	}
	return rows
}

// shine returns the light of the spots in each view, at the strength 1: by photons for a share of the usual work, or by the given order.
func (v *survey) shine(ctx context.Context, spots []Spot, share float64, o Options) ([]tally, error) {
	lights := make([]tally, len(v.views))
	for colour, x := range v.colours {
		if !slices.ContainsFunc(v.views, func(view view) bool { return view.colour == colour }) {
			continue
		}
		x = x.with(nil, nil)
		for _, s := range spots {
			e, err := x.emitBall(s.At, 0)
			if err != nil {
				return nil, err
			}
			x.emissions = append(x.emissions, e)
		}
		v.shots++
		r, err := x.shine(ctx, share/float64(len(v.colours)), o.Seed+2*v.shots, o)
		if err != nil {
			return nil, err
		}
		for i, view := range v.views {
			if view.colour != colour {
				continue
			}
			lights[i] = x.newTally()
			for k, s := range spots {
				gain, spot := 1.0, x.emissions[k].spots[0]
				if view.gain != nil {
					gain = floats.Dot(spot.corners[:], numeric.Pick(view.gain, v.mesh.Tets[spot.tet][:]))
				}
				floats.AddScaled(lights[i].fluence, gain*s.Power, r.Fluence[k])
				floats.AddScaled(lights[i].exitance, gain*s.Power, r.Exitance[k])
			}
		}
	}
	return lights, nil
}

func (x *experiment) shine(ctx context.Context, share float64, seed int, o Options) (*Result, error) {
	if o.Order == 0 && o.Photons > 0 {
		return x.follow(ctx, o.Photons, seed)
	} else if o.Order == 0 {
		return x.followUntil(ctx, plan{precision: 0.003, least: int(1e6 * share), budget: share, seed: seed})
	}
	s, err := x.assembled(o)
	if err != nil {
		return nil, err
	}
	defer s.free()
	return s.light(ctx, 0)
}
