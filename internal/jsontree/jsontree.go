// Package jsontree turns Go values into what JSON can hold, by the rules that report.Value documents.
//
// Neither encoding/json nor its successor does that job: they refuse NaN and complex numbers, give durations in
// nanoseconds, and encode a value of any size, where a notebook must be told quickly that it is too large.
package jsontree

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxItems = 1_000_000
	maxDepth = 100
)

var errTooLarge = errors.New("it has more than a million items; write it to a file instead")

// array is the part of gpu.Array that is needed to read one.
type array interface {
	Len() int
	Shape() []int
	ToSlice() any
}

// matrix is the part of gonum's mat.Matrix that is needed to read one.
type matrix interface {
	Dims() (rows, columns int)
	At(row, column int) float64
}

// From returns v as a tree of nil, booleans, numbers, strings, []any and map[string]any.
func From(v any) (tree any, err error) { return (&converter{room: maxItems}).convert(v) }

type converter struct {
	room, depth int
}

func (c *converter) convert(v any) (any, error) {
	if c.depth++; c.depth > maxDepth {
		return nil, errors.New("it holds a cycle")
	}
	defer func() { c.depth-- }()

	value := reflect.ValueOf(v)
	if v == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, nil
	}
	switch v := v.(type) {
	case array:
		return c.array(v)
	case time.Duration:
		return v.Seconds(), nil
	case json.Number:
		return v, nil
	case json.Marshaler:
		text, err := v.MarshalJSON()
		return json.RawMessage(text), err
	case encoding.TextMarshaler:
		text, err := v.MarshalText()
		return string(text), err
	case error:
		return v.Error(), nil
	case matrix:
		rows, columns := v.Dims()
		return c.nested([]int{rows, columns}, 0, func(i int) any { return v.At(i/columns, i%columns) })
	}
	return c.byKind(value)
}

func (c *converter) byKind(v reflect.Value) (any, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return v.Bool(), nil
	case kind == reflect.String:
		return v.String(), nil
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint():
		return v.Uint(), nil
	case v.CanFloat():
		return number(v.Float(), v.Type().Bits()), nil
	case v.CanComplex():
		z, bits := v.Complex(), v.Type().Bits()/2
		return []any{number(real(z), bits), number(imag(z), bits)}, nil
	case kind == reflect.Pointer:
		return c.convert(v.Elem().Interface())
	case kind == reflect.Slice, kind == reflect.Array:
		return c.nested([]int{v.Len()}, 0, func(i int) any { return v.Index(i).Interface() })
	case kind == reflect.Map:
		fields := map[string]any{}
		for key, value := range v.Seq2() {
			fields[fmt.Sprint(key.Interface())] = value.Interface()
		}
		return c.object(fields)
	case kind == reflect.Struct:
		fields := structFields(v)
		if len(fields) == 0 && v.NumField() > 0 {
			return nil, errors.New("its struct has no exported field; start their names with capitals")
		}
		return c.object(fields)
	default:
		return nil, fmt.Errorf("a %s cannot be recorded", kind)
	}
}

// number keeps a float32 as one, so that it is written with the digits that it has.
func number(x float64, bits int) any {
	switch {
	case math.IsNaN(x), math.IsInf(x, 0):
		return nil
	case bits == 32:
		return float32(x)
	default:
		return x
	}
}

// structFields returns the exported fields of v, with those of embedded structs, under the names of their json tags.
func structFields(v reflect.Value) map[string]any {
	fields := map[string]any{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		value, err := v.FieldByIndexErr(f.Index)
		if err != nil || !value.CanInterface() || name == "-" || f.Anonymous && reflect.Indirect(value).Kind() == reflect.Struct {
			continue
		}
		if name == "" {
			name = f.Name
		}
		fields[name] = value.Interface()
	}
	return fields
}

func (c *converter) object(fields map[string]any) (_ any, err error) {
	if c.room -= len(fields); c.room < 0 {
		return nil, errTooLarge
	}
	for name, value := range fields {
		if fields[name], err = c.convert(value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (c *converter) array(a array) (any, error) {
	if a.Len() > c.room {
		return nil, errTooLarge
	}
	elements := reflect.ValueOf(a.ToSlice())
	if a.Len() == 1 {
		return c.byKind(elements.Index(0))
	}
	return c.nested(a.Shape(), 0, func(i int) any { return elements.Index(i).Interface() })
}

// nested returns the index'th block of the given shape from row-major items, as lists within lists.
func (c *converter) nested(shape []int, index int, item func(int) any) (_ any, err error) {
	if len(shape) == 0 {
		return c.convert(item(index))
	}
	if len(shape) == 1 {
		c.room -= shape[0]
	}
	if c.room < 0 || shape[0] > maxItems {
		return nil, errTooLarge
	}
	list := make([]any, shape[0])
	for i := range list {
		if list[i], err = c.nested(shape[1:], index*shape[0]+i, item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Brief returns a tree for reading: numbers to six digits, and the whole cut to a line or two.
func Brief(tree any) string {
	const most = 240
	var text strings.Builder
	var write func(any)
	each := func(opening, closing string, n int, item func(int)) {
		text.WriteString(opening)
		for i := range n {
			if i > 0 {
				text.WriteString(", ")
			}
			if text.Len() > most {
				fmt.Fprintf(&text, "... %d more", n-i)
				break
			}
			item(i)
		}
		text.WriteString(closing)
	}
	write = func(v any) {
		switch v := v.(type) {
		case []any:
			each("[", "]", len(v), func(i int) { write(v[i]) })
		case map[string]any:
			names := slices.Sorted(maps.Keys(v))
			each("{", "}", len(v), func(i int) { text.WriteString(names[i] + ": "); write(v[names[i]]) })
		case nil:
			text.WriteString("null")
		case float32, float64:
			fmt.Fprintf(&text, "%.6g", v)
		case string:
			text.WriteString(strconv.Quote(fmt.Sprintf("%.*s", most, v)))
		case json.RawMessage:
			fmt.Fprintf(&text, "%.*s", most, v)
		default:
			fmt.Fprint(&text, v)
		}
	}
	write(tree)
	return text.String()
}
