package vtk

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
)

// labelField names the cell field that holds the labels.
const labelField = "label"

// WriteXML writes a mesh and its fields as VTU, with compressed base64 arrays.
func WriteXML(out io.Writer, m *grid.Mesh) error {
	if _, taken := m.CellFields[labelField]; taken && m.Labels != nil {
		return errors.New(`a cell field is named "label", which is the name that the labels get`)
	}
	w := writer{bufio.NewWriter(out), zlib.NewWriter(nil)}
	fmt.Fprintf(w, `<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64" compressor="vtkZLibDataCompressor">
<UnstructuredGrid>
<Piece NumberOfPoints="%d" NumberOfCells="%d">
<Points>
`, len(m.Nodes), m.Cells())
	w.array("Float64", "Points", 3, dense.View[byte](m.Nodes))

	corners, kind, nodes := 4, byte(tetra), dense.View[byte](m.Tets)
	if len(m.Tets) == 0 {
		corners, kind, nodes = 3, triangle, dense.View[byte](m.Triangles)
	}
	ends := make([]int, m.Cells())
	for i := range ends {
		ends[i] = (i + 1) * corners
	}
	fmt.Fprint(w, "</Points>\n<Cells>\n")
	w.array("Int64", "connectivity", 1, nodes)
	w.array("Int64", "offsets", 1, dense.View[byte](ends))
	w.array("UInt8", "types", 1, bytes.Repeat([]byte{kind}, m.Cells()))
	fmt.Fprint(w, "</Cells>\n<PointData>\n")
	w.fields(m.NodeFields, len(m.Nodes))
	fmt.Fprint(w, "</PointData>\n<CellData>\n")
	if m.Labels != nil {
		w.array("Int64", labelField, 1, dense.View[byte](m.Labels))
	}
	w.fields(m.CellFields, m.Cells())
	fmt.Fprint(w, "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n")
	return w.Flush()
}

// A writer keeps its first error for Flush.
type writer struct {
	*bufio.Writer
	zip *zlib.Writer
}

func (w writer) fields(fields map[string][]float64, n int) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		w.array("Float64", name, len(fields[name])/max(n, 1), dense.View[byte](fields[name]))
	}
}

func (w writer) array(kind, name string, components int, data []byte) {
	const blockSize = 1 << 20
	header := []int{0, blockSize, len(data) % blockSize}
	var packed bytes.Buffer
	for block := range slices.Chunk(data, blockSize) {
		start := packed.Len()
		w.zip.Reset(&packed)
		_, _ = w.zip.Write(block) // a buffer takes everything
		_ = w.zip.Close()
		header[0]++
		header = append(header, packed.Len()-start)
	}
	fmt.Fprintf(w, `<DataArray type="%s" Name="`, kind)
	_ = xml.EscapeText(w, []byte(name))
	if components > 1 {
		fmt.Fprintf(w, `" NumberOfComponents="%d`, components)
	}
	encode := base64.StdEncoding.EncodeToString
	fmt.Fprintf(w, "\" format=\"binary\">%s%s</DataArray>\n", encode(dense.View[byte](header)), encode(packed.Bytes()))
}
