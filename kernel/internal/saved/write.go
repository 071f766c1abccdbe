package saved

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/concrete"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

const (
	mostInline  = 64      // numbers, of a slice inside another value
	mostParts   = 1 << 20 // of one variable, apart from the numbers in .npy files
	longestPath = 120
)

// A Writer gathers variables. It copies no array or slice of numbers, so it works when memory is short.
type Writer struct {
	variables []Variable
	blobs     []blob
	parts     int
	arrays    map[*gpu.Array]reference
}

// A blob is the content of a .npy file.
type blob struct {
	reference
	dtype gpu.DType
	array *gpu.Array
	bytes []byte // if there is no array
}

// Add takes a variable, given a pointer to it, or says why it cannot be kept.
func (w *Writer) Add(name, typ string, pointer any) error {
	if w.parts = 0; w.arrays == nil {
		w.arrays = map[*gpu.Array]reference{}
	}
	before := len(w.blobs)
	value, err := w.encode(reflect.ValueOf(pointer).Elem(), name, 0)
	if err != nil {
		for _, b := range w.blobs[before:] {
			delete(w.arrays, b.array)
		}
		w.blobs = w.blobs[:before]
		return err
	}
	w.variables = append(w.variables, Variable{name, typ, value})
	return nil
}

// encode returns the JSON form of an addressable value. path names the .npy file that it may get.
func (w *Writer) encode(v reflect.Value, path string, depth int) (any, error) {
	if w.parts++; depth > mostDepth {
		return nil, fmt.Errorf("it contains itself, or is nested more than %d deep", mostDepth)
	} else if w.parts > mostParts {
		return nil, fmt.Errorf("it has more than %d parts; only arrays and slices of numbers may be longer", mostParts)
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return v.Bool(), nil
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint():
		return v.Uint(), nil
	case v.CanFloat():
		return number(v.Float(), v.Type().Bits()), nil
	case v.CanComplex():
		return []any{number(real(v.Complex()), v.Type().Bits()/2), number(imag(v.Complex()), v.Type().Bits()/2)}, nil
	case kind == reflect.String && utf8.ValidString(v.String()):
		return v.String(), nil
	case kind == reflect.String:
		return map[string]any{"base64": []byte(v.String())}, nil
	case kind == reflect.Struct:
		return w.encodeStruct(v, path, depth)
	case kind != reflect.Array && v.IsZero():
		return nil, nil //nolint:nilnil // JSON's null
	case v.Type() == arrayType:
		return w.encodeArray(v.Interface().(*gpu.Array), path)
	case kind == reflect.Pointer && v.Elem().Kind() == reflect.Struct:
		return w.encode(v.Elem(), path, depth+1)
	case kind == reflect.Pointer: // in a list, since what it points to may be nil
		value, err := w.encode(v.Elem(), path, depth+1)
		return []any{value}, err
	case kind == reflect.Slice, kind == reflect.Array:
		return w.encodeList(v, path, depth)
	case kind == reflect.Map:
		return w.encodeMap(v, path, depth)
	case kind == reflect.Interface && concrete.Name(v.Elem().Type()) != "":
		value, err := w.encode(addressable(v.Elem()), path, depth+1)
		return map[string]any{"type": concrete.Name(v.Elem().Type()), "value": value}, err
	case kind == reflect.Interface:
		return nil, fmt.Errorf("a %v inside an interface cannot be saved", v.Elem().Type())
	}
	return nil, fmt.Errorf("a %v cannot be saved", v.Kind())
}

func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// number returns a float with the fewest digits that give it back, and as text if JSON has no such number.
func number(x float64, bits int) any {
	text := strconv.FormatFloat(x, 'g', -1, bits)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return text
	}
	return json.Number(text)
}

func (w *Writer) encodeStruct(v reflect.Value, path string, depth int) (_ any, err error) {
	if isOpaque(v.Type()) {
		if t, ok := v.Addr().Interface().(textual); ok {
			text, err := t.MarshalText()
			return string(text), err
		}
		return nil, fmt.Errorf("a %v has hidden fields", v.Type())
	}
	fields := map[string]any{}
	for i := 0; i < v.NumField() && err == nil; i++ {
		if name := v.Type().Field(i).Name; name != "_" {
			fields[name], err = w.encode(field(v, i), within(path, name), depth+1)
		}
	}
	return fields, err
}

// within returns the path of a part. One that is too long for a name stops growing, and its file gets a number.
func within(path, part string) string {
	if len(path) > longestPath {
		return path
	}
	return path + "." + part
}

func (w *Writer) add(b blob, path string) reference {
	if b.File, b.DType = path+".npy", b.dtype.String(); len(path) > longestPath {
		b.File = fmt.Sprint(path, "-", len(w.blobs), ".npy")
	}
	w.blobs = append(w.blobs, b)
	return b.reference
}

func (w *Writer) encodeArray(a *gpu.Array, path string) (any, error) {
	if r, ok := w.arrays[a]; ok {
		return r, nil
	}
	err := gpu.Try(func() { // one that is freed, or lost with its GPU, fails here and not halfway through the file
		(*core.Array)(a.Compute()).Read(make([]byte, min(a.Bytes(), 1)), 0)
		host := a.Device() == gpu.CPU() && gpu.Default() != gpu.CPU()
		w.arrays[a] = w.add(blob{reference: reference{Shape: append([]int{}, a.Shape()...), Host: host}, dtype: a.DType(), array: a}, path)
	})
	return w.arrays[a], err
}

func (w *Writer) encodeList(v reflect.Value, path string, depth int) (_ any, err error) {
	if t, axes, ok := numbers(v.Type()); ok {
		if bytes := bytesOf(v.Slice(0, v.Len())); depth == 0 || len(bytes) > mostInline*t.Size() {
			return w.add(blob{reference: reference{Shape: append([]int{v.Len()}, axes...)}, dtype: t, bytes: bytes}, path), nil
		}
	}
	items := make([]any, min(v.Len(), mostParts))
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = w.encode(v.Index(i), within(path, strconv.Itoa(i)), depth+1)
	}
	return items, err
}

// encodeMap returns a list of pairs, since keys are of any type. Those of strings and integers are sorted.
func (w *Writer) encodeMap(v reflect.Value, path string, depth int) (any, error) {
	entries, lock := map[string][][2]reflect.Value{}, guard.LockMap(v)
	for i, all := 0, v.MapRange(); i < mostParts && all.Next(); i++ {
		text := ""
		if key := all.Key(); key.Kind() == reflect.String {
			text = key.String()
		} else if key.CanInt() {
			text = fmt.Sprintf("%020d", key.Int())
		}
		entries[text] = append(entries[text], [2]reflect.Value{addressable(all.Key()), addressable(all.Value())})
	}
	lock.Unlock()
	pairs := []any{}
	for _, text := range slices.Sorted(maps.Keys(entries)) {
		for _, entry := range entries[text] {
			place := within(path, strconv.Itoa(len(pairs)))
			key, err := w.encode(entry[0], within(place, "key"), depth+1)
			if err != nil {
				return nil, err
			}
			value, err := w.encode(entry[1], within(place, "value"), depth+1)
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, []any{key, value})
		}
	}
	return pairs, nil
}

// Write writes the file whole or not at all. It replaces only a file of its own kind.
func (w *Writer) Write(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isSaved(path) {
		return fmt.Errorf("%s is not a file that %%save wrote, and is not replaced", path)
	}
	text, err := json.Marshal(index{format, w.variables})
	if err != nil {
		return err
	} else if len(text) > mostIndexBytes {
		return errors.New("the values that are neither arrays nor slices of numbers take more than 256 MiB")
	}
	return atomicfile.Write(path, func(file io.Writer) error {
		archive, buffer := zip.NewWriter(file), make([]byte, chunk)
		for _, b := range w.blobs {
			member, err := archive.CreateHeader(&zip.FileHeader{Name: b.File, Method: zip.Store})
			if err == nil {
				err = b.write(ctx, member, buffer)
			}
			if err != nil {
				return err
			}
		}
		member, err := archive.Create(indexName)
		if err == nil {
			_, err = member.Write(text)
		}
		return errors.Join(err, archive.Close())
	})
}

func isSaved(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == indexName })
}

func (b blob) write(ctx context.Context, w io.Writer, buffer []byte) error {
	_, err := io.WriteString(w, b.header(b.dtype))
	size := len(b.bytes)
	if b.array != nil {
		size = b.array.Bytes()
	}
	for at := 0; at < size && err == nil; at += chunk {
		part := buffer[:min(chunk, size-at)]
		if b.array == nil {
			part = b.bytes[at:][:len(part)]
		} else if err := gpu.Try(func() { (*core.Array)(b.array).Read(part, at) }); err != nil {
			return err
		}
		if _, err = w.Write(part); err == nil {
			err = ctx.Err()
		}
	}
	return err
}
