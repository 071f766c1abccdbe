// Package pretty writes values as fmt's %v does, but never at great length.
package pretty

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxItems = 200    // a longer slice, array or map shows only its ends
	endItems = 10     // at each end
	maxBytes = 10_000 // the text is cut about here
	maxDepth = 20     // which also ends a cycle
)

// Values returns the text of several values, with spaces between them.
func Values(values []any) string {
	var p printer
	for i, v := range values {
		p.separate(i)
		p.value(reflect.ValueOf(v), 0)
	}
	return p.String()
}

type printer struct{ strings.Builder }

func (p *printer) separate(i int) {
	if i > 0 {
		p.WriteByte(' ')
	}
}

func (p *printer) text(s string) {
	if len(s) > maxBytes {
		end := maxBytes
		for end > 0 && !utf8.RuneStart(s[end]) {
			end--
		}
		s = fmt.Sprintf("%s... (%d bytes)", s[:end], len(s))
	}
	p.WriteString(s)
}

func (p *printer) value(v reflect.Value, depth int) {
	switch {
	case !v.IsValid():
		p.WriteString("<nil>")
		return
	case depth > maxDepth:
		p.WriteString("...")
		return
	case v.CanInterface():
		switch x := v.Interface().(type) {
		case fmt.Formatter, error, fmt.Stringer:
			p.text(fmt.Sprint(x))
			return
		}
	}
	switch v.Kind() {
	case reflect.Interface:
		p.value(v.Elem(), depth+1)
	case reflect.Pointer:
		if depth > 0 || !slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Array, reflect.Map}, v.Elem().Kind()) {
			p.address(v)
			return
		}
		p.WriteByte('&')
		p.value(v.Elem(), depth+1)
	case reflect.Struct:
		p.list("{", "}", v.NumField(), func(i int) { p.value(v.Field(i), depth+1) })
	case reflect.Slice, reflect.Array:
		p.list("[", "]", v.Len(), func(i int) { p.value(v.Index(i), depth+1) })
	case reflect.Map:
		var entries [][2]reflect.Value
		for key, value := range v.Seq2() {
			entries = append(entries, [2]reflect.Value{key, value})
		}
		slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return compare(a[0], b[0]) })
		p.list("map[", "]", len(entries), func(i int) {
			p.value(entries[i][0], depth+1)
			p.WriteByte(':')
			p.value(entries[i][1], depth+1)
		})
	default:
		p.text(fmt.Sprint(v))
	}
}

func (p *printer) address(v reflect.Value) {
	if v.IsNil() {
		p.WriteString("<nil>")
	} else {
		fmt.Fprintf(p, "%#x", v.Pointer())
	}
}

func (p *printer) list(open, end string, n int, item func(int)) {
	p.WriteString(open)
	cut := false
	for i := 0; i < n; i++ {
		p.separate(i)
		if p.Len() > maxBytes {
			p.WriteString("...")
			cut = true
			break
		}
		if n > maxItems && i == endItems {
			p.WriteString("... ")
			i, cut = n-endItems, true
		}
		item(i)
	}
	if p.WriteString(end); cut && open != "{" {
		fmt.Fprintf(p, " (%d items)", n)
	}
}

// compare orders the keys of a map.
func compare(a, b reflect.Value) int {
	order := 0
	switch {
	case a.Kind() != b.Kind():
		order = cmp.Compare(a.Kind(), b.Kind())
	case a.CanInt():
		order = cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		order = cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		order = cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.Interface:
		order = compare(a.Elem(), b.Elem())
	case a.Kind() == reflect.Array:
		for i := range a.Len() {
			order = cmp.Or(order, compare(a.Index(i), b.Index(i)))
		}
	case a.Kind() == reflect.Struct && a.Type() == b.Type():
		for i := range a.NumField() {
			order = cmp.Or(order, compare(a.Field(i), b.Field(i)))
		}
	case a.Kind() == reflect.String:
		order = strings.Compare(a.String(), b.String())
	default:
		order = strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	}
	return order
}
