package ultrasound

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// ReadOptions say what to read, and give the settings that a file lacks or has wrong.
type ReadOptions struct {
	Variable string // by default the largest array

	// Axes is their order in the file: "samples,elements,transmissions" by default. A fourth axis is frames.
	Axes string

	Setup  Setup       // its fields that are not zero replace the file's
	Device *gpu.Device // as in volume.Options
}

// A Recording is channel data, ready for [Beamform].
type Recording struct {
	Data  *gpu.Array
	Setup Setup

	Assumptions []string // what was taken from the file, and what for granted
}

// String returns a summary on one line.
func (r *Recording) String() string {
	n, s := r.Data.Shape(), r.Setup
	return fmt.Sprintf("%d samples × %d elements × %d transmissions of %v, in runs of %d; %.4g MHz sampled at %.4g MHz; pitch %g mm; %g m/s",
		n[0], n[1], n[2], r.Data.DType(), len(s.Waves), s.Carrier/1e6, s.SamplingRate/1e6, s.Pitch, s.SoundSpeed)
}

// Read returns the channel data in any file that volume.Read takes, with their settings.
//
// In a MAT-file, an HDF5 file, a Zarr store or a .npz archive it looks for fields, variables and attributes with the names and
// the units of the MUST toolbox, in any letter case: fs and fc in Hz, pitch and radius in m, c in m/s, t0 in s, PRF, bandwidth
// in per cent, Nelements, and TXdelay in s, with a row for each wave. It is an error if the sampling rate, the carrier or
// the pitch is missing, or if the axes do not fit the settings or the echoes.
func Read(path string, options ...ReadOptions) (_ *Recording, err error) {
	defer raw.Catch(&err)
	o := raw.Options(options)
	f := settings{path: path, data: o.Variable}
	f.variables, _ = files.Variables(path) // other formats have none, and reading the data reports damage
	if f.data == "" {
		f.data = f.largest()
	}
	v, err := volume.ReadWith(path, volume.Options{Variable: f.data, Device: o.Device})
	if err != nil {
		return nil, err
	}
	var scope raw.Scope
	defer scope.Free()
	data := scope.Keep(ordered(scope.Keep(v.Data), o.Axes))
	s, err := f.complete(o.Setup, data.Shape()[1])
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", path, err)
	}
	s = s.of(data)
	if err := s.checkEchoes(data); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", path, err)
	}
	return &Recording{raw.Share(data).Compute(), s, f.assumptions}, nil
}

// ordered returns data with the axes (samples, elements, transmissions).
func ordered(data *gpu.Array, axes string) *gpu.Array {
	const usual = "samples,elements,transmissions"
	names, shape := strings.Fields(strings.ToLower(strings.ReplaceAll(cmp.Or(axes, usual), ",", " "))), data.Shape()
	if len(shape) < 2 || len(shape) > 4 || data.Len() == 0 {
		raw.Failf("ultrasound: want the axes (samples, elements, transmissions), have shape %v", shape)
	}
	for _, name := range []string{"transmissions", "frames"} {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	order := []int{slices.Index(names, "samples"), slices.Index(names, "elements"), slices.Index(names, "frames"), slices.Index(names, "transmissions")}
	if len(names) != 4 || slices.Contains(order, -1) {
		raw.Failf("ultrasound: the axes are given as %q; want samples, elements and transmissions, and perhaps frames, once each", axes)
	}
	if len(shape) == 2 && order[3] < 2 {
		shape = slices.Insert(shape, order[3], 1)
	}
	var s raw.Scope
	defer s.Free()
	data = s.Keep(s.Keep(data.Reshape(append(shape, 1, 1)[:4]...)).Transpose(order...))
	return data.Reshape(data.Shape()[0], data.Shape()[1], -1)
}

// checkEchoes returns an error if RF swings at the carrier along another axis and not along the first, and warns if along none.
func (s Setup) checkEchoes(data *gpu.Array) error {
	const some, weak, plain, margin, fewestElements = 256, 0.15, 0.6, 0.35, 8
	var scope raw.Scope
	defer scope.Free()
	k := scope.Keep
	if n := data.Shape(); n[1] < fewestElements && n[2] > n[1] {
		return fmt.Errorf("want the axes (samples, elements, transmissions), and the shape %v has only %d elements; give the axes' order", n, n[1])
	} else if data.DType() >= gpu.Float32 && !k(k(data.Abs()).IsFinite()).All() {
		return errors.New("its channel data hold NaN or infinity")
	} else if dense.IsComplex(data.DType()) {
		return nil
	}
	// Echoes half a cycle apart are opposite, which neighbouring elements and transmissions seldom are.
	turn := math.Abs(math.Remainder(s.Carrier/s.SamplingRate, 1))
	swing := func(axis int) float64 {
		lag, n := int(min(math.Round(0.5/turn), 1<<30)), data.Shape()[axis]
		if n < 8*lag {
			return 0
		}
		x := k(data.MoveAxis(axis, 0))
		x = k(k(k(x.SliceStep(1, 0, x.Shape()[1], 1+x.Shape()[1]/some)).SliceStep(2, 0, x.Shape()[2], 1+x.Shape()[2]/4)).As(gpu.Float64))
		x = k(x.Sub(k(x.Mean(0))))
		return -raw.Item(k(x.Slice(0, 0, n-lag)).Dot(k(x.Slice(0, lag, n)))) / max(raw.Item(x.Dot(x)), math.SmallestNonzeroFloat64)
	}
	first := swing(0)
	if first > plain {
		return nil
	} else if second, third := swing(1), swing(2); max(second, third) > max(first, 0)+margin {
		return fmt.Errorf("want the axes (samples, elements, transmissions), but in the shape %v the echoes swing along the %s; give the axes' order, or check the carrier",
			data.Shape(), []string{"second", "third"}[numeric.Bit(third > second)])
	} else if first < weak {
		output.Warn(fmt.Sprintf("the data show no clear echoes at %.4g MHz; check the carrier, the sampling rate and the order of the axes", s.Carrier/1e6))
	}
	return nil
}

// settings are those that a file has beside its data.
type settings struct {
	path, data  string
	variables   []files.Variable
	taken       []string
	assumptions []string
}

func (f *settings) largest() (name string) {
	most := 0
	for _, v := range f.variables {
		if n := numeric.Product(v.Shape); n > most && len(v.Shape) >= 2 && !slices.Contains([]string{"char", "text", "cell", "struct", "sparse"}, v.Class) {
			name, most = v.Name, n
		}
	}
	return name
}

// find returns the numbers of the variable whose name ends in one of some words. Of several, the nearest to the data counts.
func (f *settings) find(words ...string) (found files.Variable, numbers []float64) {
	const separators = "./@"
	nearest, rival := -1, ""
	for _, v := range f.variables {
		cut := strings.LastIndexAny(v.Name, separators) + 1
		if !slices.Contains(words, strings.ToLower(v.Name[cut:])) || v.Class == "group" || v.Class == "struct" || numeric.Product(v.Shape) == 0 {
			continue
		}
		values, err := files.Numbers(f.path, v.Name)
		if err != nil {
			raw.Failf("%v", err)
		}
		shared, data := 0, f.data+"@"
		for i := 0; i < min(cut, len(data)) && v.Name[i] == data[i]; i++ {
			shared += numeric.Bit(strings.IndexByte(separators, data[i]) >= 0)
		}
		if shared > nearest {
			found, numbers, nearest, rival = v, values, shared, ""
		} else if shared == nearest && fmt.Sprint(values) != fmt.Sprint(numbers) {
			rival = v.Name
		}
	}
	if rival != "" {
		raw.Failf("cannot use %s: its settings %q and %q differ; give the right one", f.path, found.Name, rival)
	}
	return found, numbers
}

// take sets a value that is still 0 from the file, where that has it.
func (f *settings) take(value *float64, scale float64, words ...string) {
	if *value != 0 {
		return
	} else if v, numbers := f.find(words...); len(numbers) > 1 && slices.Min(numbers) != slices.Max(numbers) {
		raw.Failf("cannot use %s: its setting %q has %d numbers, not one; give the right one", f.path, v.Name, len(numbers))
	} else if len(numbers) > 0 && !math.IsInf(numbers[0], 1) { // as a linear array's radius is
		*value, f.taken = numbers[0]*scale, append(f.taken, fmt.Sprintf("%s = %.7g", v.Name, numbers[0]))
	}
}

// complete returns a setup with the file's settings in place of its zeros.
func (f *settings) complete(s Setup, elements int) (_ Setup, err error) {
	count := float64(s.Elements)
	f.take(&s.SamplingRate, 1, "fs", "sampling_frequency")
	f.take(&s.Carrier, 1, "fc", "f0", "center_frequency")
	f.take(&s.Pitch, 1e3, "pitch")
	f.take(&s.Radius, 1e3, "radius")
	f.take(&s.SoundSpeed, 1, "c", "c0", "sound_speed")
	f.take(&s.Start, 1, "t0", "initial_time")
	f.take(&s.PRF, 1, "prf")
	f.take(&s.Bandwidth, 0.01, "bandwidth")
	f.take(&count, 1, "nelements")
	var missing []string
	for k, value := range []float64{s.SamplingRate, s.Carrier, s.Pitch} {
		if value == 0 {
			missing = append(missing, []string{"fs (the sampling rate, in Hz)", "carrier (the centre frequency, in Hz)", "pitch (from element to element, in mm)"}[k])
		}
	}
	if missing != nil {
		return s, fmt.Errorf("it lacks settings, so give %s", strings.Join(missing, ", and "))
	}
	if s.Elements = int(count); len(s.Waves) == 0 && cmp.Or(s.Elements, elements) == elements {
		s.Waves, err = f.waves(s, elements)
	}
	if f.taken != nil {
		f.assumptions = slices.Insert(f.assumptions, 0, fmt.Sprintf("From the file, in SI units: %s.", strings.Join(f.taken, ", ")))
	}
	if s.SoundSpeed == 0 {
		f.assumptions = append(f.assumptions, "The speed of sound is taken to be 1540 m/s.")
	}
	return s, err
}

func (f *settings) waves(s Setup, elements int) (waves []Wave, err error) {
	v, delays := f.find("txdelay")
	if delays == nil {
		if v, angles := f.find("angles", "angle", "tilt"); slices.ContainsFunc(angles, func(a float64) bool { return a != 0 }) {
			return nil, fmt.Errorf("its %q may be in radians or in degrees, so give angles, in degrees", v.Name)
		}
		f.assumptions = append(f.assumptions, "No angles were given, so each transmission is taken to be a plane wave straight down.")
		return nil, nil
	} else if len(delays) != elements && (len(v.Shape) != 2 || v.Shape[1] != elements) {
		return nil, fmt.Errorf("its %q has shape %v, and the second of the data's axes has %d elements; want a row for each wave", v.Name, v.Shape, elements)
	}
	for row := range slices.Chunk(delays, elements) {
		w, err := s.WaveOf(row)
		if err != nil {
			return nil, fmt.Errorf("its %q: %w", v.Name, err)
		}
		waves = append(waves, w)
	}
	f.taken = append(f.taken, v.Name)
	return waves, nil
}
