package saved

import (
	"archive/zip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/concrete"
	"github.com/gopherscope/gopherscope/internal/memory"
)

// A Reader is an open file.
type Reader struct {
	Variables []Variable

	archive *zip.ReadCloser
	members map[string]*zip.File
	arrays  map[string]*gpu.Array
}

// Open reads a file's list of variables.
func Open(path string) (*Reader, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s is cut off, or %w", path, errForeign)
	} else if err != nil {
		return nil, err
	}
	x, err := readIndex(&archive.Reader)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), archive.Close())
	}
	r := &Reader{x.Variables, archive, map[string]*zip.File{}, map[string]*gpu.Array{}}
	for _, f := range archive.File {
		r.members[f.Name] = f
	}
	return r, nil
}

// Close closes the file.
func (r *Reader) Close() error { return r.archive.Close() }

// Value returns a variable's value, as the type that its declaration now means.
func (r *Reader) Value(ctx context.Context, v Variable, t reflect.Type) (value reflect.Value, err error) {
	if value, err = fresh(t); err == nil {
		err = r.decode(ctx, v.Value, value)
	}
	return value, err
}

func fresh(t reflect.Type) (reflect.Value, error) {
	if err := memory.AskFor(1, t.Size()); err != nil {
		return reflect.Value{}, err
	}
	return reflect.New(t).Elem(), nil
}

func misfit(v reflect.Value) error {
	return fmt.Errorf("what was saved does not fit the type %v", v.Type())
}

// decode sets a zero value from its JSON form.
func (r *Reader) decode(ctx context.Context, data any, v reflect.Value) error {
	list, isList := data.([]any)
	object, isObject := data.(map[string]any)
	switch kind := v.Kind(); {
	case data == nil:
		return nil
	case v.Type() == arrayType && isObject:
		return r.decodeArray(ctx, object, v)
	case kind == reflect.Pointer:
		target, err := fresh(v.Type().Elem())
		if err != nil {
			return err
		}
		if v.Set(target.Addr()); target.Kind() == reflect.Struct {
			return r.decode(ctx, data, target)
		} else if len(list) == 1 {
			return r.decode(ctx, list[0], target)
		}
	case kind == reflect.Struct:
		return r.decodeStruct(ctx, data, v)
	case (kind == reflect.Slice || kind == reflect.Array) && isObject:
		return r.decodeNumbers(ctx, object, v)
	case (kind == reflect.Slice || kind == reflect.Array) && isList:
		err := resize(v, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			err = r.decode(ctx, list[i], v.Index(i))
		}
		return err
	case kind == reflect.Map && isList:
		return r.decodeMap(ctx, list, v)
	case kind == reflect.Interface:
		if t := concrete.Type(fmt.Sprint(object["type"])); t != nil && t.Implements(v.Type()) {
			inner := reflect.New(t).Elem()
			err := r.decode(ctx, object["value"], inner)
			v.Set(inner)
			return err
		}
	case decodeBasic(data, v):
		return nil
	}
	return misfit(v)
}

func decodeBasic(data any, v reflect.Value) (ok bool) {
	var parsed any
	var err error
	switch text, kind := fmt.Sprint(data), v.Kind(); {
	case kind == reflect.Bool:
		parsed, err = strconv.ParseBool(text)
	case v.CanInt():
		parsed, err = strconv.ParseInt(text, 10, v.Type().Bits())
	case v.CanUint():
		parsed, err = strconv.ParseUint(text, 10, v.Type().Bits())
	case v.CanFloat():
		parsed, err = strconv.ParseFloat(text, v.Type().Bits())
	case v.CanComplex():
		var re, im float64
		if pair, _ := data.([]any); len(pair) == 2 && decodeBasic(pair[0], reflect.ValueOf(&re).Elem()) && decodeBasic(pair[1], reflect.ValueOf(&im).Elem()) {
			parsed = complex(re, im)
		}
	case kind == reflect.String:
		if object, isObject := data.(map[string]any); isObject {
			parsed, err = base64.StdEncoding.DecodeString(fmt.Sprint(object["base64"]))
		} else if _, isText := data.(string); isText {
			parsed = text
		}
	}
	if ok = parsed != nil && err == nil; ok {
		v.Set(reflect.ValueOf(parsed).Convert(v.Type()))
	}
	return ok
}

// decodeStruct leaves zero the fields that the type has gained.
func (r *Reader) decodeStruct(ctx context.Context, data any, v reflect.Value) error {
	fields, isObject := data.(map[string]any)
	if t, ok := v.Addr().Interface().(textual); ok && isOpaque(v.Type()) {
		return t.UnmarshalText([]byte(fmt.Sprint(data)))
	} else if !isObject || isOpaque(v.Type()) {
		return misfit(v)
	}
	for name, value := range fields {
		i := 0
		for i < v.NumField() && v.Type().Field(i).Name != name {
			i++
		}
		if i == v.NumField() {
			return fmt.Errorf("the type %v no longer has the field %s", v.Type(), name)
		} else if err := r.decode(ctx, value, field(v, i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) decodeMap(ctx context.Context, pairs []any, v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	for _, item := range pairs {
		pair, _ := item.([]any)
		key, errKey := fresh(v.Type().Key())
		value, errValue := fresh(v.Type().Elem())
		if err := errors.Join(errKey, errValue); err != nil {
			return err
		} else if len(pair) != 2 {
			return misfit(v)
		} else if err := errors.Join(r.decode(ctx, pair[0], key), r.decode(ctx, pair[1], value)); err != nil {
			return err
		} else if !key.Comparable() {
			return misfit(v)
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

// resize gives a slice a length, or checks that of an array.
func resize(v reflect.Value, n int) error {
	if v.Kind() == reflect.Array {
		if v.Len() != n {
			return misfit(v)
		}
		return nil
	}
	err := memory.AskFor(n, v.Type().Elem().Size())
	if err == nil {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
	}
	return err
}

// resolve reads a reference, and checks it against the size of its file before any memory is taken for it.
func (r *Reader) resolve(object map[string]any) (ref reference, t gpu.DType, err error) {
	text, err := json.Marshal(object)
	if err == nil {
		err = json.Unmarshal(text, &ref)
	}
	t, known := dtypeNamed(ref.DType)
	size := float64(t.Size())
	for _, n := range ref.Shape {
		size, known = size*float64(n), known && n >= 0
	}
	if f := r.members[ref.File]; err != nil || !known || f == nil || float64(f.UncompressedSize64) != size+float64(len(ref.header(t))) {
		return ref, t, fmt.Errorf("%.200q is missing or damaged", ref.File)
	}
	return ref, t, nil
}

func (r *Reader) fill(ctx context.Context, ref reference, t gpu.DType, into []byte) error {
	file, err := r.members[ref.File].Open()
	if err != nil {
		return err
	}
	defer file.Close()
	header := make([]byte, len(ref.header(t)))
	if _, err = io.ReadFull(file, header); string(header) != ref.header(t) {
		return fmt.Errorf("the header of %q is damaged", ref.File)
	}
	for at := 0; at < len(into) && err == nil; at += chunk {
		if _, err = io.ReadFull(file, into[at:min(at+chunk, len(into))]); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if err == nil {
		_, err = io.Copy(io.Discard, file) // its end checks the sum
	}
	if err != nil {
		return fmt.Errorf("%q is damaged: %w", ref.File, err)
	}
	return nil
}

func (r *Reader) decodeNumbers(ctx context.Context, object map[string]any, v reflect.Value) error {
	ref, t, err := r.resolve(object)
	if err != nil {
		return err
	}
	if want, axes, ok := numbers(v.Type()); !ok || want != t || len(ref.Shape) == 0 || !slices.Equal(axes, ref.Shape[1:]) {
		return misfit(v)
	} else if err := resize(v, ref.Shape[0]); err != nil {
		return err
	}
	return r.fill(ctx, ref, t, bytesOf(v.Slice(0, v.Len())))
}

func (r *Reader) decodeArray(ctx context.Context, object map[string]any, v reflect.Value) error {
	ref, t, err := r.resolve(object)
	if err == nil && r.arrays[ref.File] == nil {
		failure := gpu.Try(func() {
			host := (*core.Device)(gpu.CPU()).Empty(core.Type(t), ref.Shape)
			a := (*gpu.Array)(host)
			if err = r.fill(ctx, ref, t, host.Block().Host); err != nil {
				return
			} else if !ref.Host && gpu.Default() != gpu.CPU() {
				defer host.Free()
				a = a.To(gpu.Default()).Compute()
			}
			r.arrays[ref.File] = a
		})
		err = errors.Join(err, failure)
	}
	v.Set(reflect.ValueOf(r.arrays[ref.File]))
	return err
}
