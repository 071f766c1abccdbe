package kernel

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/library"
)

// A Variable is a variable declared at the top level of a cell.
type Variable struct {
	Name  string
	Type  string // as a cell would write it
	Value any
}

// Variables returns the session's variables, sorted by name.
func (s *Session) Variables() []Variable {
	s.state.Lock()
	defer s.state.Unlock()
	var list []Variable
	for _, v := range s.table.Variables() {
		list = append(list, Variable{v.Name, front.TypeString(v.Type), s.linker.Value(v).Interface()})
	}
	return list
}

// Set gives a variable the value written in text, converted to its declared type.
// Lists are written with commas. An unknown name is an error that suggests the nearest one.
func (s *Session) Set(name, text string) error {
	return s.set(name, func(v reflect.Value) error { return parseInto(v, text) })
}

// SetList is Set for a slice or array variable whose items are already apart.
func (s *Session) SetList(name string, items []string) error {
	return s.set(name, func(v reflect.Value) error { return parseList(v, items) })
}

func (s *Session) set(name string, parse func(reflect.Value) error) error {
	s.state.Lock()
	defer s.state.Unlock()
	var names []string
	for _, v := range s.table.Variables() {
		if names = append(names, v.Name); v.Name != name {
			continue
		}
		variable := s.linker.Value(v)
		parsed := reflect.New(variable.Type()).Elem()
		if err := parse(parsed); err != nil {
			return fmt.Errorf("parameter %s (%s): %w", name, front.TypeString(v.Type), err)
		}
		variable.Set(parsed)
		return nil
	}
	if near := library.Nearest(name, names); near != "" {
		return fmt.Errorf("there is no parameter %q; did you mean %s?", name, near)
	}
	return fmt.Errorf("there is no parameter %q", name)
}

// parseInto sets a zero value from text.
func parseInto(v reflect.Value, text string) error {
	if unmarshaler, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return unmarshaler.UnmarshalText([]byte(text))
	}
	word, want := strings.TrimSpace(text), ""
	var parsed any
	var err error
	switch kind := v.Kind(); {
	case kind == reflect.String, kind == reflect.Interface && v.NumMethod() == 0:
		parsed = text
	case kind == reflect.Slice, kind == reflect.Array:
		return parseList(v, splitList(word))
	case kind == reflect.Bool:
		want = "true or false"
		parsed, err = strconv.ParseBool(word)
	case v.Type() == reflect.TypeFor[time.Duration]():
		want = "a duration such as 1.5s"
		parsed, err = time.ParseDuration(word)
	case v.CanInt():
		want = "a whole number"
		digits, base := wholeNumber(word)
		parsed, err = strconv.ParseInt(digits, base, v.Type().Bits())
		if err != nil && setByName(v, word) {
			return nil
		}
	case v.CanUint():
		want = "a whole number from 0"
		digits, base := wholeNumber(word)
		parsed, err = strconv.ParseUint(digits, base, v.Type().Bits())
		if err != nil && setByName(v, word) {
			return nil
		}
	case v.CanFloat():
		want = "a number"
		parsed, err = strconv.ParseFloat(word, v.Type().Bits())
	case v.CanComplex():
		want = "a complex number such as 1+2i"
		parsed, err = strconv.ParseComplex(word, v.Type().Bits())
	default:
		return errors.New("only numbers, strings, booleans, durations and lists of them can be given as text")
	}
	if errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%s is out of range", word)
	} else if err != nil {
		return fmt.Errorf("want %s, have %q", want, text)
	}
	v.Set(reflect.ValueOf(parsed).Convert(v.Type()))
	return nil
}

// wholeNumber prepares an integer for strconv. A leading zero does not mean octal, and 1e6 and 4.0 are whole.
func wholeNumber(word string) (digits string, base int) {
	if lower := strings.ToLower(strings.TrimLeft(word, "+-")); strings.HasPrefix(lower, "0x") || strings.HasPrefix(lower, "0b") || strings.HasPrefix(lower, "0o") {
		return word, 0
	}
	if f, err := strconv.ParseFloat(word, 64); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return strconv.FormatFloat(f, 'f', 0, 64), 10
	}
	return word, 10
}

// maxEnumeration is how many values of an integer type are searched for a name.
const maxEnumeration = 32

// setByName sets an enumeration of a compiled package to the value that prints as word.
func setByName(v reflect.Value, word string) (found bool) {
	if _, ok := v.Interface().(fmt.Stringer); !ok || v.Type().PkgPath() == "main" {
		return false
	}
	for i := range maxEnumeration {
		if candidate := reflect.ValueOf(i).Convert(v.Type()); strings.EqualFold(fmt.Sprint(candidate), word) {
			v.Set(candidate)
			return true
		}
	}
	return false
}

// splitList cuts a list at its commas. It may be in brackets, and so may the lists in it.
func splitList(text string) []string {
	var items []string
	depth, start, enclosed := 0, 0, strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
	for i, r := range text {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
			enclosed = enclosed && (depth > 0 || i == len(text)-1)
		case r == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	if enclosed {
		return splitItems(strings.TrimSpace(text[1 : len(text)-1]))
	} else if text == "" {
		return nil
	}
	return append(items, strings.TrimSpace(text[start:]))
}

// splitItems is splitList for the inside of brackets, where a single list is an item.
func splitItems(text string) []string {
	if text == "" {
		return nil
	}
	items := splitList(text + ",")
	return items[:len(items)-1]
}

func parseList(v reflect.Value, items []string) error {
	switch {
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	case v.Kind() != reflect.Array:
		return errors.New("want a single value, have a list")
	case v.Len() != len(items):
		return fmt.Errorf("want %d items with commas between them, have %d", v.Len(), len(items))
	}
	for i, item := range items {
		if err := parseInto(v.Index(i), item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}
