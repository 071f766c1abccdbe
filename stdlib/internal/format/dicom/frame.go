package dicom

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A frame is one picture of a series.
type frame struct {
	object           *object
	index, tile      int // within the object, and within its mosaic
	position         [3]float64
	placed           bool
	height           float64   // along the normal
	moment           []float64 // orders the frames at one place
	milliseconds     float64   // from the trigger or from the first frame, or NaN
	segment          int
	slope, intercept float64
	sort
}

// A sort is what frames must share to be in one volume.
type sort struct {
	kin
	cosines  [6]float64 // zero if they are not known
	spacing  [2]float64 // of rows and of columns, or zero
	measured bool       // the spacing is in mm, and not only a ratio
}

// A kin is the part of a sort that must be equal, where the rest need only be near.
type kin struct {
	grid
	uid, stack, part string
	counters         [len(separating)]int
	alone            *object // a file whose frames are a series by themselves
	backwards        bool    // the slices run against the normal
}

// A nuclear medicine image has a vector for each way in which its frames differ. These make series, and these time.
var (
	separating = [...]tag{detectorVector, energyVector, rotationVector, intervalVector}
	following  = []tag{phaseVector, timeSlotVector, timeSliceVector, viewVector}
)

// near reports whether two sorts differ only by rounding.
func (s sort) near(other sort) bool {
	const rounding = 1e-3
	return s.measured == other.measured &&
		slices.EqualFunc(s.cosines[:], other.cosines[:], func(a, b float64) bool { return math.Abs(a-b) < rounding }) &&
		slices.EqualFunc(s.spacing[:], other.spacing[:], func(a, b float64) bool { return math.Abs(a-b) <= rounding*a })
}

// axes returns the directions along a row, down a column, and from slice to slice.
func (s sort) axes() (across, down, normal [3]float64) {
	across, down = [3]float64{1, 0, 0}, [3]float64{0, 1, 0}
	if s.cosines != [6]float64{} {
		across, down = dense.Unit([3]float64(s.cosines[:])), dense.Unit([3]float64(s.cosines[3:]))
	}
	if normal = dense.Unit(dense.Cross(across, down)); s.backwards {
		normal = dense.Add([3]float64{}, -1, normal)
	}
	return across, down, normal
}

// gap returns the distance to the next slice that the frame declares, else its thickness, or 0.
func (f *frame) gap() float64 { return f.object.gap(f.index) }

func (o *object) gap(frame int) float64 {
	measures := o.group(frame, pixelMeasures)
	return math.Abs(cmp.Or(measures.number(sliceSpacing, 0), measures.number(sliceThickness, 0)))
}

// frames lists the pictures of a file.
func (o *object) frames() ([]*frame, error) {
	stored, count, err := o.grid()
	if err != nil {
		return nil, err
	}
	m, err := o.mosaic(stored)
	if err != nil {
		return nil, err
	}
	const perFrame = 512 // bytes
	if err := input.Check(int64(count) * int64(m.tiles) * perFrame); err != nil {
		return nil, err
	}
	shown := o.shown(stored)
	shown.rows, shown.columns = shown.rows/m.side, shown.columns/m.side
	depths, times := o.depths(count), o.times(count)
	var frames []*frame
	for i := range count {
		f := o.frame(i)
		if f.grid, f.backwards = shown, o.text(modality) == "NM" && o.number(sliceSpacing, 0) < 0; times != nil {
			f.milliseconds = times[i]
		}
		across, down, normal := f.axes()
		if count > 1 && o.item(frameGroups, 0) == nil {
			f.alone = o
		}
		switch z := o.numbers(sliceLocation, 1); {
		case depths != nil:
			f.position, f.placed = dense.Add(f.position, depths[i], normal), true
		case !f.placed && z != nil && count == 1:
			f.position, f.placed = dense.Scale(normal, z[0]), true
		}
		if m.tiles > 1 {
			// The position is that of a slice as large as the whole mosaic, with the same centre.
			f.position = dense.Add(f.position, float64(stored.columns-shown.columns)/2*f.spacing[1], across)
			f.position = dense.Add(f.position, float64(stored.rows-shown.rows)/2*f.spacing[0], down)
			f.backwards, f.placed = dense.Dot(m.normal, normal) < 0, true
			_, _, normal = f.axes()
		}
		for tile := range m.tiles {
			own := f
			own.tile, own.position = tile, dense.Add(f.position, float64(tile)*cmp.Or(f.gap(), 1), normal)
			frames = append(frames, &own)
		}
	}
	return frames, nil
}

// frame returns what the attributes of one frame say.
func (o *object) frame(i int) frame {
	scale, content := o.group(i, valueTransform), o.group(i, frameContent)
	f := frame{
		object: o, index: i, segment: o.group(i, segmentIdentity).short(segmentNumber, 0),
		slope: cmp.Or(scale.number(rescaleSlope, 1), 1), intercept: scale.number(rescaleIntercept, 0),
		milliseconds: o.group(i, cardiacSync).binary(triggerDelay, o.number(triggerTime, math.NaN())),
	}
	if o.item(modalityTable, 0) != nil || o.hasPalette() {
		f.slope, f.intercept = 1, 0
	}
	if f.slope *= cmp.Or(o.number(doseScaling, 1), 1); o.isFractional() {
		f.slope = 1 / float64(max(1, o.short(fullFraction, 255)))
	}
	f.uid, f.stack, f.part = o.text(seriesUID), content.text(stackID), o.part(i)
	for k, t := range separating {
		f.counters[k] = o.shortAt(t, i, 1)
	}

	where, facing := o.group(i, planePosition), o.group(i, planeOrientation)
	if detector := o.item(detectors, max(0, f.counters[0]-1)); detector.numbers(orientation, 6) != nil && facing.numbers(orientation, 6) == nil {
		where, facing = detector, detector
	}
	if p := where.numbers(position, 3); p != nil {
		f.position, f.placed = [3]float64(p), true
	}
	if c := facing.numbers(orientation, 6); c != nil && math.Abs(dense.Length(dense.Cross([3]float64(c), [3]float64(c[3:])))-1) < 0.5 {
		f.cosines = [6]float64(c)
	}
	f.spacing, f.measured = o.pixelSize(i)

	f.moment = append(content.longs(dimensionIndex), content.binary(temporalIndex, 0))
	for _, t := range following {
		f.moment = append(f.moment, float64(o.shortAt(t, i, 0)))
	}
	for _, t := range []tag{temporalPosition, echoNumber, acquisitionNumber, acquisitionDate, acquisitionTime, triggerTime, instanceNumber} {
		f.moment = append(f.moment, o.number(t, 0))
	}
	return f
}

// part names a frame that is not a magnitude, as MR scanners put such frames in the series of their magnitudes.
func (o *object) part(i int) string {
	names := map[string]string{"P": "P", "PHASE": "P", "R": "R", "REAL": "R", "I": "I", "IMAGINARY": "I", "LOCALIZER": "L"}
	for word := range strings.SplitSeq(o.group(i, mrFrameType).text(complexPart)+`\`+o.text(imageType), `\`) {
		if name := names[strings.TrimSpace(word)]; name != "" {
			return name
		}
	}
	return ""
}

// depths returns how far each frame lies along the normal from the position of a file that gives only one.
// They are all 0 for a cine. It returns nil if the frames are described one by one.
func (o *object) depths(count int) []float64 {
	if count == 1 || o.item(frameGroups, 0) != nil {
		return nil
	}
	depths, gap := make([]float64, count), cmp.Or(o.gap(0), 1)
	offsets := o.numbers(frameOffsets, count)
	if offsets == nil {
		offsets = o.numbers(locationVector, count)
	}
	moves := slices.ContainsFunc(slices.Concat(separating[:], following), func(t tag) bool { return o.shortAt(t, 0, 0) > 0 })
	stacked := !moves && o.times(count) == nil
	for i := range depths {
		switch {
		case offsets != nil:
			depths[i] = offsets[i] - offsets[0]
		case o.shortAt(sliceVector, i, 0) > 0:
			depths[i] = float64(o.shortAt(sliceVector, i, 0)-1) * gap
		case stacked:
			depths[i] = float64(i) * gap
		}
	}
	return depths
}

// times returns the milliseconds from the first frame of a cine to each, or nil.
func (o *object) times(count int) []float64 {
	steps, step := o.numbers(frameTimeVector, count), o.number(frameTime, 0)
	if rate := o.number(cineRate, 0); step <= 0 && rate > 0 {
		step = 1000 / rate
	}
	if count == 1 || steps == nil && step <= 0 {
		return nil
	}
	times := make([]float64, count)
	for i := 1; i < count; i++ {
		if times[i] = float64(i) * step; steps != nil {
			times[i] = times[i-1] + steps[i]
		}
	}
	return times
}

// pixelSize returns the distances between rows and between columns, and whether they are in mm.
func (o *object) pixelSize(i int) (size [2]float64, measured bool) {
	for _, sizes := range [][]float64{
		o.group(i, pixelMeasures).numbers(pixelSpacing, 2), o.numbers(pixelSpacing, 2), o.group(i, pixelProperties).numbers(imagerSpacing, 2),
		o.numbers(planeSpacing, 2), o.regionSize(), o.numbers(scannedSpacing, 2),
	} {
		if sizes != nil && min(sizes[0], sizes[1]) > 0 {
			return [2]float64(sizes), true
		}
	}
	if ratio := o.numbers(aspectRatio, 2); ratio != nil && min(ratio[0], ratio[1]) > 0 && ratio[0] != ratio[1] {
		return [2]float64{ratio[0] / ratio[1], 1}, false
	}
	return size, false
}

// regionSize returns the pixel size of the largest region of an ultrasound image that has lengths both ways, or nil.
func (o *object) regionSize() (size []float64) {
	const centimetres = 3
	largest := -1.0
	for _, region := range o.dataset[regions].items {
		area := math.Abs((region.binary(regionRight, 0) - region.binary(regionLeft, 0)) * (region.binary(regionBottom, 0) - region.binary(regionTop, 0)))
		if region.short(unitsAcross, 0) == centimetres && region.short(unitsDown, 0) == centimetres && area > largest {
			size, largest = []float64{dense.Tidy(10 * math.Abs(region.binary(deltaDown, 0))), dense.Tidy(10 * math.Abs(region.binary(deltaAcross, 0)))}, area
		}
	}
	return size
}
