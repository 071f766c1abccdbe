package dense

import (
	"fmt"
	"math"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// MostFields is the most lines that a text header may have.
const MostFields = 100_000

// Fields are the named values of a text header. Names match in any letter case, with or without their blanks.
// The first error sticks in Err, and makes the other methods return nil.
type Fields struct {
	values map[string]string
	Err    error
}

func fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

// Set records a field.
func (f *Fields) Set(name, value string) {
	if f.values == nil {
		f.values = map[string]string{}
	}
	f.values[fold(name)] = strings.TrimSpace(value)
}

// Text returns the value of the first of the names that is present, or "".
func (f *Fields) Text(names ...string) string {
	for _, name := range names {
		if value := f.values[fold(name)]; value != "" {
			return value
		}
	}
	return ""
}

// Failf records an error, unless there already is one.
func (f *Fields) Failf(format string, args ...any) {
	if f.Err == nil {
		f.Err = fmt.Errorf(format, args...)
	}
}

// Floats returns the n numbers of the first of the names that is present, or nil.
func (f *Fields) Floats(n int, names ...string) []float64 {
	text := f.Text(names...)
	if text == "" {
		return nil
	}
	return f.Parse(names[0], text, n)
}

// Parse returns the n numbers in text, which belongs to the named field. Blanks or commas part them.
func (f *Fields) Parse(name, text string, n int) []float64 {
	words := strings.Fields(text)
	if len(words) != n || strings.Contains(text, ", ") {
		words = strings.Fields(strings.ReplaceAll(text, ",", " "))
	}
	numbers := make([]float64, len(words))
	for i, word := range words {
		var ok bool
		// A comma inside one of n words is a decimal comma, which programs write in some locales.
		if numbers[i], ok = input.ParseFloat(strings.Replace(word, ",", ".", 1)); !ok {
			f.Failf("its %s has %.40q where a number belongs", name, word)
		}
	}
	if len(words) != n {
		f.Failf("its %s has %d numbers; want %d", name, len(words), n)
	}
	if f.Err != nil {
		return nil
	}
	return numbers
}

// Sizes returns the n positive whole numbers of a field that must be present.
func (f *Fields) Sizes(n int, name string) []int {
	if f.Text(name) == "" {
		f.Failf("its header has no %s", name)
	}
	var sizes []int
	for _, x := range f.Floats(n, name) {
		if x < 1 || x > 1<<53 || x != math.Trunc(x) {
			f.Failf("its %s has %v; want a whole number above 0", name, x)
			return nil
		}
		sizes = append(sizes, int(x))
	}
	return sizes
}

// Int returns a field that holds one whole number, or otherwise if it is absent.
func (f *Fields) Int(name string, otherwise int) int {
	x := f.Floats(1, name)
	if x == nil {
		return otherwise
	}
	if math.Abs(x[0]) > 1<<53 || x[0] != math.Trunc(x[0]) {
		f.Failf("its %s is %v; want a whole number", name, x[0])
		return otherwise
	}
	return int(x[0])
}

// Shape returns the sizes of the axes, fastest first, from the fields that give their number and their sizes.
func (f *Fields) Shape(rankName, sizesName string) []int {
	rank := f.Sizes(1, rankName)
	if rank == nil {
		return nil
	}
	if rank[0] > MostAxes {
		f.Failf("it has %d axes, over the limit of %d", rank[0], MostAxes)
	}
	return f.Sizes(rank[0], sizesName)
}

// Unquote removes the blanks and the double quotes round a name.
func Unquote(name string) string { return strings.Trim(strings.TrimSpace(name), `"`) }
