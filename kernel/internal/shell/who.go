package shell

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
)

// How far %who looks into a variable.
const (
	whoDepth  = 8
	whoVisits = 1 << 20
)

type matrix interface{ Dims() (rows, columns int) }

// compiled matches the packages whose methods are safe to call outside a cell's guards.
var compiled = regexp.MustCompile(`^(gonum\.org|github\.com/gopherscope/gopherscope/stdlib)/`)

func (c cell) who() {
	rows := [][]string{{"name", "type", "shape", "device", "bytes"}}
	for _, v := range c.session.Variables() {
		m := measure{seen: map[uintptr]bool{}}
		value := reflect.ValueOf(v.Value)
		if value.IsValid() {
			m.add(value, 0)
		}
		shape := m.shape
		switch value.Kind() {
		case reflect.Slice, reflect.Array, reflect.Map, reflect.String:
			shape = strconv.Itoa(value.Len())
		case reflect.Pointer:
			if m, ok := v.Value.(matrix); ok && !value.IsNil() && compiled.MatchString(value.Type().Elem().PkgPath()) {
				rows, columns := m.Dims()
				shape = fmt.Sprint(rows, "x", columns)
			}
		case reflect.Invalid:
		default:
			m.bytes += int(value.Type().Size())
		}
		if value.Kind() == reflect.Array {
			m.bytes += int(value.Type().Size())
		}
		rows = append(rows, []string{v.Name, v.Type, shape, strings.Join(m.devices, "+"), strconv.Itoa(m.bytes)})
	}
	if len(rows) == 1 {
		c.printf("There are no variables.\n")
		return
	}
	c.table(rows)
}

// A measure adds up the data that a value refers to. It does not look into maps, which a goroutine may be writing.
type measure struct {
	shape   string // of the first array met
	devices []string
	bytes   int

	seen   map[uintptr]bool
	visits int
}

func (m *measure) add(v reflect.Value, depth int) {
	if m.visits++; depth > whoDepth || m.visits > whoVisits {
		return
	}
	switch v.Kind() {
	case reflect.String:
		m.bytes += v.Len()
	case reflect.Map:
		m.bytes += v.Len() * int(v.Type().Key().Size()+v.Type().Elem().Size())
	case reflect.Interface:
		m.add(v.Elem(), depth)
	case reflect.Pointer:
		if v.IsNil() || m.seen[v.Pointer()] || v.Type() == reflect.TypeFor[*gpu.Device]() {
			return
		}
		m.seen[v.Pointer()] = true
		if v.Type() == reflect.TypeFor[*gpu.Array]() {
			m.addArray((*gpu.Array)(v.UnsafePointer())) // Interface would refuse an unexported field
		} else {
			m.add(v.Elem(), depth+1)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			m.add(v.Field(i), depth+1)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			m.bytes += v.Len() * int(v.Type().Elem().Size())
		}
		if v.Type().Elem().Kind() > reflect.Complex128 { // not numbers
			for i := range min(v.Len(), whoVisits) {
				m.add(v.Index(i), depth+1)
			}
		}
	}
}

func (m *measure) addArray(a *gpu.Array) {
	place := "freed"
	if gpu.Try(func() { a.Reshape(a.Shape()...).Free() }) == nil {
		place, m.bytes = a.Device().Kind(), m.bytes+a.Bytes()
	}
	if !slices.Contains(m.devices, place) {
		m.devices = append(m.devices, place)
	}
	if m.shape == "" {
		m.shape = strings.TrimSpace(strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape()), "[]"), " ", "x") + " " + a.DType().String())
	}
}
