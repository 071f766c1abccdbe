package tiff

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// An omeDocument is the XML that describes the images of one or more OME-TIFF files.
type omeDocument struct {
	XMLName xml.Name    `xml:"OME"`
	UUID    string      `xml:",attr"`
	Pixels  []omePixels `xml:"Image>Pixels"`
	Link    struct {
		MetadataFile string `xml:",attr"`
	} `xml:"BinaryOnly"`

	holder, opened, openedUUID string // the file that it is in, and the one that was asked for
}

type omePixels struct {
	Attributes []xml.Attr `xml:",any,attr"`
	Runs       []omeRun   `xml:"TiffData"`
}

// An omeRun says which pages of which file hold a run of planes.
type omeRun struct {
	IFD        *int `xml:",attr"`
	PlaneCount *int `xml:",attr"`
	FirstC     int  `xml:",attr"`
	FirstZ     int  `xml:",attr"`
	FirstT     int  `xml:",attr"`
	UUID       struct {
		FileName string `xml:",attr"`
		Text     string `xml:",chardata"`
	}
}

// readOME returns the document in a file's description, or in the file that this links to. It is nil if there is none.
func readOME(path, text string) (*omeDocument, error) {
	d := &omeDocument{holder: path, opened: path}
	if !strings.Contains(text, "OME") || xml.Unmarshal([]byte(text), d) != nil {
		return nil, nil //nolint:nilerr // then it is some other description
	}
	if d.openedUUID = d.UUID; len(d.Pixels) == 0 && d.Link.MetadataFile != "" {
		var err error
		if d.holder, err = input.Beside(path, d.Link.MetadataFile); err != nil {
			return nil, err
		}
		data, err := linkedText(d.holder)
		if err == nil {
			err = xml.Unmarshal(data, d)
		}
		if err != nil {
			return nil, input.Failure(d.holder, err)
		}
	}
	if len(d.Pixels) == 0 {
		return nil, nil
	}
	return d, nil
}

// linkedText returns the description of a TIFF file, or the whole of any other.
func linkedText(path string) ([]byte, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if head, _ := file.Bytes(0, 4); !Matches(head) {
		return file.Bytes(0, min(file.Size, input.LongestLine))
	}
	pages, err := (&reader{File: file}).pages()
	if err != nil {
		return nil, err
	}
	return []byte(pages[0].text(description)), nil
}

// file returns the path of the file that holds a run. A file that was renamed is still known by its UUID.
func (d *omeDocument) file(run omeRun) (string, error) {
	switch id := strings.TrimSpace(run.UUID.Text); {
	case id != "" && id == d.openedUUID || run.UUID.FileName == filepath.Base(d.opened):
		return d.opened, nil
	case id != "" && id == d.UUID || run.UUID.FileName == "":
		return d.holder, nil
	}
	return input.Beside(d.holder, run.UUID.FileName)
}

// series returns an image of the document. all is the pages of the file that was opened.
func (d *omeDocument) series(pixels omePixels, all []*page) (*series, error) {
	attribute, first := map[string]string{}, all[0]
	for _, a := range pixels.Attributes {
		attribute[a.Name.Local] = a.Value
	}
	for _, run := range pixels.Runs[:min(1, len(pixels.Runs))] {
		if path, _ := d.file(run); path == d.opened && run.IFD != nil && *run.IFD >= 0 && *run.IFD < len(all) {
			first = all[*run.IFD]
		}
	}
	s := newSeries(first)
	order, sizes := strings.TrimPrefix(attribute["DimensionOrder"], "XY"), map[byte]int{}
	for _, letter := range []byte(order) {
		sizes[letter], _ = strconv.Atoi(attribute["Size"+string(letter)])
	}
	sizes['C'] = max(1, sizes['C']/max(1, first.samples))
	planes, err := input.Product(sizes['C'], sizes['Z'], sizes['T'])
	if len(order) != 3 || err != nil || planes == 0 || planes > mostPages {
		return nil, fmt.Errorf("its OME description, with the order %.10q, is damaged", attribute["DimensionOrder"])
	}
	for _, letter := range []byte(order) {
		s.prepend(letter, sizes[letter])
	}
	for _, letter := range []byte("XYZ") {
		s.spacing[letter], _ = input.ParseFloat(attribute["PhysicalSize"+string(letter)])
		s.units[letter] = cmp.Or(attribute["PhysicalSize"+string(letter)+"Unit"], "um")
	}
	s.spacing['T'], _ = input.ParseFloat(attribute["TimeIncrement"])
	s.units['T'], s.ownSizes = cmp.Or(attribute["TimeIncrementUnit"], "s"), true

	s.planes = make([]place, planes)
	if pixels.Runs == nil {
		pixels.Runs = []omeRun{{}}
	}
	for _, run := range pixels.Runs {
		path, err := d.file(run)
		if err != nil {
			return nil, err
		}
		index, i := map[byte]int{'C': run.FirstC, 'Z': run.FirstZ, 'T': run.FirstT}, 0
		for _, letter := range slices.Backward([]byte(order)) {
			i = i*sizes[letter] + index[letter]
		}
		from, count := 0, len(all)
		if run.IFD != nil {
			from, count = *run.IFD, 1
		}
		if run.PlaneCount != nil {
			count = *run.PlaneCount
		}
		for k := 0; k < count && i >= 0 && i+k < len(s.planes); k++ {
			s.planes[i+k] = place{path, from + k}
		}
	}
	if k := slices.IndexFunc(s.planes, func(p place) bool { return p.path == "" }); k >= 0 {
		return nil, fmt.Errorf("%w: its OME description has %d planes, and no file holds plane %d", input.ErrCutOff, planes, k)
	}
	return s, nil
}
