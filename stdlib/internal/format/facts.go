package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A Fact is a named value, which may itself be [Facts].
type Fact struct {
	Name  string
	Value any
}

// Facts are a JSON object that keeps its order.
type Facts []Fact

func (f Facts) with(wanted bool, name string, value any) Facts {
	if wanted {
		return append(f, Fact{name, value})
	}
	return f
}

func (f Facts) withWarnings(warnings []string) Facts {
	return f.with(warnings != nil, "warnings", warnings)
}

// Warnings returns the fact "warnings", or nil.
func (f Facts) Warnings() []string {
	for _, fact := range f {
		if warnings, ok := fact.Value.([]string); ok && fact.Name == "warnings" {
			return warnings
		}
	}
	return nil
}

func sorted[K cmp.Ordered](counts map[K]int, name func(K) string) Facts {
	facts := Facts{}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		facts = append(facts, Fact{name(key), counts[key]})
	}
	return facts
}

func names(fields map[string][]float64) []string { return slices.Sorted(maps.Keys(fields)) }

// MarshalJSON writes an object, with null for a number that is not finite.
func (f Facts) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, fact := range f {
		if x, ok := fact.Value.(float64); ok && !dense.Finite(x) {
			fact.Value = nil
		}
		name, _ := json.Marshal(fact.Name) // a string always encodes
		value, err := json.Marshal(fact.Value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, name...), ':'), value...)
	}
	return append(text, '}'), nil
}

// String returns one line for each fact but the warnings, with nested facts indented.
func (f Facts) String() string {
	var text strings.Builder
	f.write(&text, "")
	return text.String()
}

func (f Facts) write(text *strings.Builder, indent string) {
	for _, fact := range f {
		name := indent + Printable(fact.Name) + ":"
		switch value := fact.Value.(type) {
		case nil:
		case Facts:
			fmt.Fprintln(text, name)
			value.write(text, indent+"  ")
		default:
			if fact.Name != "warnings" {
				fmt.Fprintf(text, "%-*s %s\n", len(indent)+10, name, Printable(forPeople(value)))
			}
		}
	}
}

func forPeople(value any) string {
	switch v := value.(type) {
	case float64:
		return strconv.FormatFloat(v, 'g', 15, 64)
	case []int:
		return cmp.Or(dense.Join(v, " x "), "scalar")
	case []string:
		return strings.Join(v, ", ")
	case []float64:
		return strings.Trim(fmt.Sprintf("%.7g", v), "[]")
	case [][3]float64:
		text := fmt.Sprintf("%.5g", v)
		return text[1 : len(text)-1]
	}
	return fmt.Sprint(value)
}
