package dicom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Series is images of one size and orientation that belong together.
type Series struct {
	Name     string // the series number, with ".2" and so on where that is not enough
	Modality string
	grid
	uid      string
	cosines  []float64
	objects  []*object
	frames   int
	repeated int // files left out as copies of others
}

// String describes the series in a few words.
func (s *Series) String() string {
	return fmt.Sprintf("%s (%s, %d of %dx%d)", s.Name, s.Modality, s.frames, s.rows, s.columns)
}

// Shape returns the number of frames, and their rows and columns.
func (s *Series) Shape() []int { return []int{s.frames, s.rows, s.columns} }

// Is reports whether name is the series's name or its Series Instance UID.
func (s *Series) Is(name string) bool { return name == s.Name || name != "" && name == s.uid }

// File returns the one series of a single file.
func File(path string) (*Series, error) {
	o, err := parse(path, false)
	if err != nil {
		return nil, err
	} else if !o.hasPixels {
		return nil, errors.New("it is a DICOM file with no image in it; for a DICOMDIR, give its folder")
	}
	s, err := newSeries(o)
	if err == nil {
		s.objects = []*object{o}
	}
	return s, err
}

// Scan returns the series among the files, by rising series number. Files that are not DICOM images are skipped,
// but a damaged image is an error, since a volume without it would be wrong.
func Scan(paths []string) ([]*Series, error) {
	objects, errs := make([]*object, len(paths)), make([]error, len(paths))
	parallel.For(len(paths), 8, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if head, codec, _ := input.Head(paths[i], preamble+4); codec == input.Plain && Matches(head) {
				if objects[i], errs[i] = parse(paths[i], false); errs[i] != nil && !HasMark(head) && objects[i].lacksSeries() {
					objects[i], errs[i] = nil, nil // a stray file that only began like a bare data set
				}
			}
		}
	})
	var list []*Series
	byUID, seen := map[string][]*Series{}, map[string]bool{}
	for i, o := range objects {
		if errs[i] != nil {
			return nil, input.Failure(paths[i], errs[i])
		} else if o == nil || !o.hasPixels {
			continue
		}
		own, err := newSeries(o)
		if err != nil {
			return nil, input.Failure(o.path, err)
		}
		s := own
		if k := slices.IndexFunc(byUID[own.uid], own.fits); k >= 0 {
			s = byUID[own.uid][k]
		} else {
			list, byUID[own.uid] = append(list, s), append(byUID[own.uid], s)
		}
		// Some writers give every slice the same UID, so a copy is a file that has the same place and number too.
		identity := fmt.Sprint(own.uid, o.text(instanceUID), o.text(position), o.text(sliceLocation), o.text(instanceNumber))
		if s != own && o.text(instanceUID) != "" && seen[identity] {
			s.repeated++
			continue
		} else if s != own {
			s.frames += own.frames
		}
		seen[identity], s.objects = true, append(s.objects, o)
	}
	name(list)
	return list, nil
}

func (o *object) lacksSeries() bool { return o == nil || o.text(seriesUID) == "" }

var code = regexp.MustCompile(`^[A-Z0-9_]{1,16}$`)

func newSeries(o *object) (s *Series, err error) {
	s = &Series{uid: o.text(seriesUID), cosines: o.group(0, planeOrientation).numbers(orientation, 6)}
	if s.Modality = code.FindString(o.text(modality)); s.Modality == "" {
		s.Modality = "OT"
	}
	s.grid, s.frames, err = o.grid()
	return s, err
}

// fits reports whether two series with one UID can be stacked. A scout view often shares the UID of its scan.
func (s *Series) fits(other *Series) bool {
	const sameDirection = 1e-3
	return s.grid == other.grid && slices.EqualFunc(s.cosines, other.cosines, func(a, b float64) bool { return math.Abs(a-b) < sameDirection })
}

func name(list []*Series) {
	number := func(s *Series) float64 { return s.objects[0].number(seriesNumber, 1) }
	slices.SortStableFunc(list, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(number(a), number(b)), b.frames-a.frames, cmp.Compare(a.uid, b.uid))
	})
	used := map[float64]int{}
	for _, s := range list {
		n := math.Trunc(number(s))
		s.Name = strconv.FormatFloat(n, 'f', 0, 64)
		if used[n]++; used[n] > 1 {
			s.Name += "." + strconv.Itoa(used[n])
		}
	}
}
