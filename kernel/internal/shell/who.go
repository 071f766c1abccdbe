package shell

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/measure"
)

type matrix interface{ Dims() (rows, columns int) }

// compiled matches the packages whose methods are safe to call outside a cell's guards.
var compiled = regexp.MustCompile(`^(gonum\.org|github\.com/gopherscope/gopherscope/stdlib)/`)

func (c cell) who() {
	rows := [][]string{{"name", "type", "shape", "device", "bytes"}}
	for _, v := range c.session.Variables() {
		m, value := measure.Of(v.Value), reflect.ValueOf(v.Value)
		shape := m.Shape
		switch value.Kind() {
		case reflect.Slice, reflect.Array, reflect.Map, reflect.String:
			shape = strconv.Itoa(value.Len())
		case reflect.Pointer:
			if m, ok := v.Value.(matrix); ok && !value.IsNil() && compiled.MatchString(value.Type().Elem().PkgPath()) {
				rows, columns := m.Dims()
				shape = fmt.Sprint(rows, "x", columns)
			}
		}
		rows = append(rows, []string{v.Name, v.Type, shape, strings.Join(m.Devices, "+"), strconv.Itoa(m.Bytes)})
	}
	if len(rows) == 1 {
		c.printf("There are no variables.\n")
		return
	}
	c.table(rows)
}
