// Package saved keeps a notebook's variables in a .npz file: a zip archive with a .npy file for each array or long
// slice of numbers, and variables.json for the names, the types and all other values.
package saved

import (
	"archive/zip"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/concrete"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

const (
	indexName = "variables.json"
	format    = 1

	mostIndexBytes = 256 << 20
	mostDepth      = 1000
	chunk          = 4 << 20 // bytes that are moved between two looks for an interrupt
)

type index struct {
	Format    int        `json:"format"`
	Variables []Variable `json:"variables"`
}

// A Variable is one that a file holds.
type Variable struct {
	Name  string `json:"name"`
	Type  string `json:"type"` // as a cell would write it
	Value any    `json:"value"`
}

// A reference stands in the index for numbers that are in a .npy file.
type reference struct {
	File  string `json:"npy"`
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
	Host  bool   `json:"host,omitempty"` // the array was on the CPU, though the default device was a GPU
}

// header returns the start of the .npy file, in version 1 of that format.
func (r reference) header(t gpu.DType) string {
	sizes := ""
	for _, n := range r.Shape {
		sizes += strconv.Itoa(n) + ","
	}
	text := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }", r.DType[0], t.Size(), sizes)
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n"
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(text)), byte(len(text) >> 8)}) + text
}

var arrayType = reflect.TypeFor[*gpu.Array]()

func init() {
	for _, v := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0, complex64(0), 0i,
		(*gpu.Array)(nil), (*volume.Volume)(nil), (*mesh.Mesh)(nil),
	} {
		name := reflect.TypeOf(v).String()
		concrete.Register(name, v)
		concrete.Register("[]"+name, reflect.Zero(reflect.SliceOf(reflect.TypeOf(v))).Interface())
	}
	concrete.Register("[]any", []any{})
	concrete.Register("map[string]any", map[string]any{})
}

// numbers returns the element type and the further axes of a slice of numbers, or of fixed arrays of them.
func numbers(slice reflect.Type) (t gpu.DType, axes []int, ok bool) {
	element := slice.Elem()
	for ; element.Kind() == reflect.Array; element = element.Elem() {
		axes = append(axes, element.Len())
	}
	name := element.Kind().String()
	if name == "int" || name == "uint" {
		name += "64"
	}
	t, ok = dtypeNamed(name)
	return t, axes, ok && slice.Elem().Size() > 0
}

func dtypeNamed(name string) (gpu.DType, bool) {
	for t := gpu.Int8; t <= gpu.Complex128; t++ {
		if t.String() == name {
			return t, true
		}
	}
	return 0, false
}

func bytesOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// field returns a field of an addressable struct, for reading and writing even if it is not exported.
func field(v reflect.Value, i int) reflect.Value {
	return reflect.NewAt(v.Type().Field(i).Type, v.Field(i).Addr().UnsafePointer()).Elem()
}

// isOpaque reports whether a struct has fields that only a compiled package knows the meaning of.
func isOpaque(t reflect.Type) bool {
	for f := range t.Fields() {
		if !f.IsExported() && f.PkgPath != "main" && f.Name != "_" {
			return true
		}
	}
	return false
}

// A textual is a value such as a time.Time, which is opaque but has a form as text.
type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

var errForeign = errors.New("it is not a file that %save wrote")

func readIndex(archive *zip.Reader) (*index, error) {
	file, err := archive.Open(indexName)
	if err != nil {
		return nil, errForeign
	}
	defer file.Close()
	const growth = 8 // of JSON, once it is decoded
	if info, err := file.Stat(); err != nil || info.Size() < 0 || info.Size() > mostIndexBytes {
		return nil, errForeign
	} else if err := memory.AskFor(int(info.Size()), growth); err != nil {
		return nil, err
	}
	var x index
	decoder := json.NewDecoder(file)
	decoder.UseNumber()
	if err := decoder.Decode(&x); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", indexName, err)
	} else if _, err := decoder.Token(); !errors.Is(err, io.EOF) { // which checks the sum
		return nil, fmt.Errorf("%s is damaged", indexName)
	} else if x.Format != format {
		return nil, fmt.Errorf("it is in format %d, and this version reads format %d", x.Format, format)
	}
	return &x, nil
}
