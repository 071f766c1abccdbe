package vtk

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// MatchesXML reports whether text that starts with head is one of VTK's XML files.
func MatchesXML(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) && bytes.Contains(head, []byte("<VTKFile"))
}

type document struct {
	Type       string  `xml:"type,attr"`
	ByteOrder  string  `xml:"byte_order,attr"`
	HeaderType string  `xml:"header_type,attr"`
	Compressor string  `xml:"compressor,attr"`
	Pieces     []piece `xml:"UnstructuredGrid>Piece"`
	Appended   struct {
		Encoding string `xml:"encoding,attr"`
	} `xml:"AppendedData"`

	appended []byte
	offsets  []int // of every appended array, rising
	spent    int64
}

type piece struct {
	PointCount int         `xml:"NumberOfPoints,attr"`
	CellCount  int         `xml:"NumberOfCells,attr"`
	Points     []dataArray `xml:"Points>DataArray"`
	Cells      []dataArray `xml:"Cells>DataArray"`
	PointData  []dataArray `xml:"PointData>DataArray"`
	CellData   []dataArray `xml:"CellData>DataArray"`
}

type dataArray struct {
	Type       string `xml:"type,attr"`
	Name       string `xml:"Name,attr"`
	Components string `xml:"NumberOfComponents,attr"`
	Format     string `xml:"format,attr"`
	Offset     int    `xml:"offset,attr"`
	Text       []byte `xml:",chardata"`
}

// ReadXML reads a VTU file, whose arrays are text, base64 or raw, and perhaps compressed with zlib, LZ4 or LZMA.
func ReadXML(path string) (*grid.File, error) {
	d, err := readDocument(path)
	if err != nil {
		return nil, err
	} else if d.Type != "UnstructuredGrid" {
		return nil, fmt.Errorf("it holds VTK's %.40q; want an UnstructuredGrid", d.Type)
	}
	for _, p := range d.Pieces {
		for _, a := range slices.Concat(p.Points, p.Cells, p.PointData, p.CellData) {
			d.offsets = append(d.offsets, a.Offset)
		}
	}
	slices.Sort(d.offsets)
	f := grid.New("VTU")
	for _, p := range d.Pieces {
		if err := d.addPiece(f, p); err != nil {
			return nil, err
		}
	}
	return f, f.Finish()
}

func readDocument(path string) (*document, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var text bytes.Buffer
	for err == nil {
		if _, err = io.CopyN(&text, s, 1<<20); err == nil {
			err = input.Check(8 * int64(text.Len()))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	d, markup := new(document), text.Bytes()
	// Raw appended data is not XML, so it is cut out first.
	if start := bytes.Index(markup, []byte("<AppendedData")); start >= 0 {
		mark, end := bytes.IndexByte(markup[start:], '_'), bytes.LastIndex(markup, []byte("</AppendedData"))
		if end < start {
			return nil, input.ErrCutOff
		} else if mark >= 0 && start+mark < end {
			d.appended, markup = markup[start+mark+1:end], slices.Concat(markup[:start+mark], markup[end:])
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(markup))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := decoder.Decode(d); err != nil {
		if !bytes.Contains(markup, []byte("</VTKFile>")) {
			return nil, input.ErrCutOff
		}
		return nil, fmt.Errorf("its XML is damaged (%w)", err)
	}
	return d, nil
}

func (d *document) addPiece(f *grid.File, p piece) (err error) {
	if err = cmp.Or(grid.Reserve(p.PointCount), grid.Reserve(p.CellCount)); err != nil || p.PointCount == 0 {
		return err
	}
	read := func(arrays []dataArray, name string, n int) (a array) {
		i := slices.IndexFunc(arrays, func(a dataArray) bool { return name == "points" || strings.EqualFold(a.Name, name) })
		if err == nil && n > 0 && i < 0 {
			err = fmt.Errorf("it has no array of %s", name)
		} else if err == nil && n > 0 {
			a, err = d.values(arrays[i], n, 1)
		}
		return a
	}
	first := len(f.Nodes)
	addPoints(f, read(p.Points, "points", 3*p.PointCount))
	types, ends := read(p.Cells, "types", p.CellCount).ints(), read(p.Cells, "offsets", p.CellCount).ints()
	nodes := read(p.Cells, "connectivity", slices.Max(append(slices.Clone(ends), 0))).ints()
	for i := range nodes {
		nodes[i] += first
	}
	if err = cmp.Or(err, addCells(f, types, ends, nodes)); err != nil {
		return err
	}
	return cmp.Or(d.addFields(f, false, p.PointData, p.PointCount), d.addFields(f, true, p.CellData, p.CellCount))
}

func (d *document) addFields(f *grid.File, onCells bool, arrays []dataArray, tuples int) error {
	seen := map[string]bool{}
	for _, a := range arrays {
		if _, numeric := a.elementType(); !numeric || seen[a.Name] || tuples == 0 {
			continue
		}
		seen[a.Name] = true
		width, _ := strconv.Atoi(strings.TrimSpace(a.Components))
		values, err := d.values(a, tuples, max(width, 1))
		if err != nil {
			return err
		}
		addField(f, onCells, a.Name, values)
	}
	return nil
}

func (a dataArray) elementType() (gpu.DType, bool) {
	t, ok := dense.TypeNamed(strings.ToLower(a.Type))
	return t, ok && !dense.IsComplex(t)
}

// values returns an array that must hold so many tuples.
func (d *document) values(a dataArray, tuples, width int) (array, error) {
	t, ok := a.elementType()
	if !ok {
		return array{}, fmt.Errorf("the array %.40q has the type %.20q, which is not supported", a.Name, a.Type)
	}
	size, err := input.Product(tuples, width, t.Size())
	d.spent += size / int64(t.Size()) * 8
	var data []byte
	switch err = cmp.Or(err, input.Check(2*d.spent)); {
	case err != nil:
	case a.Format == "binary" || a.Format == "appended":
		data, err = d.binary(a, size)
		if d.ByteOrder == "BigEndian" {
			dense.Swap(data, t.Size())
		}
	default:
		s := input.NewScanner(bytes.NewReader(a.Text))
		data = dense.AppendText(nil, s, t, tuples*width)
		err = dense.EndText(s)
	}
	if err != nil {
		return array{}, fmt.Errorf("in the array %.40q: %w", a.Name, input.Cause(err))
	}
	return array{t, data}, nil
}
