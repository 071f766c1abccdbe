// Package metaimage reads and writes ITK's MetaImage, as one .mha file or as a .mhd header beside its data.
package metaimage

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

var types = map[string]gpu.DType{
	"CHAR": gpu.Int8, "UCHAR": gpu.Uint8, "SHORT": gpu.Int16, "USHORT": gpu.Uint16, "INT": gpu.Int32, "UINT": gpu.Uint32,
	"LONG_LONG": gpu.Int64, "ULONG_LONG": gpu.Uint64, "FLOAT": gpu.Float32, "DOUBLE": gpu.Float64,
}

// aliases are the other names of those types. MetaIO's LONG has 32 bits on every machine.
var aliases = map[string]string{"LONG": "INT", "ULONG": "UINT", "ASCII_CHAR": "CHAR"}

var mark = regexp.MustCompile(`(?im)(^|\r)\s*(ObjectType|NDims)\s*[=:]`)

// Matches reports whether text that starts with head is a MetaImage header.
func Matches(head []byte) bool { return mark.Match(head) }

// Open opens the file that holds the header.
func Open(path string) (*dense.File, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	h, err := readHeader(s)
	if err != nil {
		return nil, err
	}
	f, err := describe(h)
	if err != nil {
		return nil, err
	}

	name := h.Text("ElementDataFile")
	local := strings.EqualFold(name, "LOCAL")
	paths := []string{path}
	if !local {
		if paths, err = dataFiles(path, name, s); err != nil {
			return nil, err
		}
	}
	if h.Text("BinaryData") != "" && !isTrue(h.Text("BinaryData")) {
		return f, readText(f, s, local, paths)
	}
	skip := int64(h.Int("HeaderSize", 0))
	if h.Err != nil {
		return nil, h.Err
	}
	extents := make([]dense.Extent, len(paths))
	for i, data := range paths {
		e := dense.Extent{Path: data, Skip: skip}
		if local && skip <= 0 {
			e.Offset = s.Offset()
		}
		if extents[i], err = withCodec(e, local, isTrue(h.Text("CompressedData"))); err != nil {
			return nil, err
		}
	}
	return f, f.SetExtents(path, extents...)
}

func isTrue(value string) bool { return strings.IndexAny(value, "Tt1") == 0 }

// readHeader reads up to the field ElementDataFile, which is always the last.
func readHeader(s *input.Scanner) (*dense.Fields, error) {
	h := new(dense.Fields)
	for range dense.MostFields {
		line, ok := s.Line()
		if !ok {
			s.Fail(fmt.Errorf("%w: its header has no ElementDataFile", input.ErrCutOff))
			return nil, s.Err()
		}
		if i := strings.IndexAny(string(line), "=:"); i > 0 {
			h.Set(string(line[:i]), string(line[i+1:]))
		}
		if h.Text("ElementDataFile") != "" {
			return h, nil
		}
	}
	return nil, fmt.Errorf("its header has more than %d lines", dense.MostFields)
}

func describe(h *dense.Fields) (*dense.File, error) {
	if kind := h.Text("ObjectType"); kind != "" && !strings.EqualFold(kind, "Image") {
		return nil, fmt.Errorf("it holds a MetaIO %.40q, not an image", kind)
	}
	f := &dense.File{Format: "MetaImage", BigEndian: isTrue(h.Text("BinaryDataByteOrderMSB", "ElementByteOrderMSB"))}
	name := strings.TrimSuffix(strings.TrimPrefix(strings.ToUpper(h.Text("ElementType")), "MET_"), "_ARRAY")
	if alias, ok := aliases[name]; ok {
		name = alias
	}
	var known bool
	if f.Type, known = types[name]; !known {
		return nil, fmt.Errorf("its ElementType %.40q is not supported", h.Text("ElementType"))
	}
	f.Shape = dense.Reversed(h.Shape("NDims", "DimSize"))
	if h.Err != nil {
		return nil, h.Err
	}
	place(f, h)
	f.Flatten(h.Int(dense.SpaceAxesKey, 0))
	if channels := h.Int("ElementNumberOfChannels", 1); channels > 1 {
		f.Shape, f.Spacing, f.Direction = append(f.Shape, channels), append(f.Spacing, 1), append(f.Direction, [3]float64{})
	}
	f.Slope = 1
	if slope := h.Floats(1, "ElementToIntensityFunctionSlope"); slope != nil {
		f.Slope = slope[0]
	}
	if intercept := h.Floats(1, "ElementToIntensityFunctionOffset"); intercept != nil {
		f.Intercept = intercept[0]
	}
	return f, h.Err
}

// place sets the geometry. Like ITK, it takes the world to be LPS and ignores AnatomicalOrientation.
func place(f *dense.File, h *dense.Fields) {
	rank := len(f.Shape)
	space := min(rank, 3)
	// Like MetaIO, this ignores numbers beyond the last axis.
	perAxis := func(names ...string) []float64 {
		if words := strings.Fields(h.Text(names...)); len(words) > rank {
			return h.Parse(names[0], strings.Join(words[:rank], " "), rank)
		}
		return h.Floats(rank, names...)
	}
	spacing := perAxis("ElementSpacing", "ElementSize")
	matrix := h.Floats(rank*rank, "TransformMatrix", "Orientation", "Rotation")
	if matrix != nil && slices.Min(matrix) == 0 && slices.Max(matrix) == 0 {
		matrix = nil // as old writers leave it
	}
	copy(f.Origin[:], perAxis("Offset", "Position", "Origin"))
	if !dense.Finite(dense.Length(f.Origin)) {
		h.Failf("its Offset %v is not finite", f.Origin)
	}
	f.Spacing, f.Direction = make([]float64, rank), dense.Axes(rank, false)
	for k := range rank {
		axis, size := rank-1-k, 1.0
		if spacing != nil && spacing[k] != 0 && dense.Finite(spacing[k]) {
			size = spacing[k]
		}
		if f.Spacing[axis] = size; k >= space {
			continue
		}
		direction := f.Direction[axis]
		if matrix != nil {
			copy(direction[:], matrix[k*rank:][:space])
		}
		if !f.SetStep(axis, dense.Scale(direction, size), max(size, -size)) {
			h.Failf("its TransformMatrix gives axis %d no direction", k)
		}
	}
	if matrix != nil && rank >= 3 {
		f.Frame = "scanner"
	}
	f.SetUnit(h.Text("DistanceUnits"))
	f.FileDetails = dense.Details{}
}

func dataFiles(header, name string, s *input.Scanner) ([]string, error) {
	words := strings.Fields(name)
	if words[0] == "LIST" {
		return dense.Listed(header, s)
	}
	if len(words) == 3 {
		words = append(words, "1")
	}
	if paths, err := dense.Numbered(header, words); paths != nil || err != nil {
		return paths, err
	}
	path, err := input.Beside(header, dense.Unquote(name))
	return []string{path}, err
}

// withCodec finds how an extent is compressed: as the header says, or because its whole file was gzipped later.
func withCodec(e dense.Extent, local, compressed bool) (dense.Extent, error) {
	file, err := input.Open(e.Path)
	if err != nil {
		return e, err
	}
	defer file.Close()
	zipped := (local || strings.HasSuffix(e.Path, ".gz")) && file.Sniff(0, input.Plain) == input.Gzip
	switch {
	case compressed && zipped && local:
		return e, errors.New("it is compressed twice; run gunzip on it first")
	case compressed:
		e.Offset, e.Skip = e.Offset+max(e.Skip, 0), 0
		e.Codec = file.Sniff(e.Offset, input.Zlib)
	case zipped:
		e.Codec, e.Offset, e.Skip = input.Gzip, 0, e.Offset+max(e.Skip, 0)
	}
	return e, nil
}

func readText(f *dense.File, s *input.Scanner, local bool, paths []string) error {
	size, err := f.Size()
	if err != nil {
		return err
	}
	if !local {
		if len(paths) != 1 {
			return errors.New("its data is text in several files, which is not supported")
		}
		if s, err = input.Scan(paths[0]); err != nil {
			return err
		}
		defer s.Close()
		f.Sources = paths
	}
	f.BigEndian = false
	f.SetData(dense.AppendText(nil, s, f.Type, int(size)/f.Type.Size()))
	return dense.EndText(s)
}
