package viewer

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zlib"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// Packed is a list of integers as unpack in common.js reads it.
type Packed struct {
	Length int    `json:"length"`
	Stride int    `json:"stride"`
	Data   []byte `json:"data"`
}

// Pack compresses each value's difference from the one stride before it.
func Pack[T uint8 | int32](values []T, stride int) Packed {
	differences := make([]byte, 0, len(values))
	for i, v := range values {
		d := int64(v)
		if i >= stride {
			d -= int64(values[i-stride])
		}
		differences = binary.AppendVarint(differences, d)
	}
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, 3) // higher levels take several times as long on noise, and gain little
	_, _ = w.Write(differences)          // a Buffer takes everything
	w.Close()
	return Packed{len(values), stride, out.Bytes()}
}

// A Codebook holds values as indices into a short table. Code 0 is for what is not finite, and code i for Table[i-1],
// or with no table for the whole number First + i - 1.
type Codebook struct {
	Table []json.Number `json:"table"`
	First float64       `json:"first"`
	Exact bool          `json:"exact"` // no value was rounded
	Codes Packed        `json:"codes"`
}

// wholeNumbers returns the codebook of values that are all whole numbers within a range of 16 bits, or not finite.
func wholeNumbers(values []float64) (_ Codebook, ok bool) {
	least, greatest := math.MaxFloat64, -math.MaxFloat64
	for _, x := range values {
		if !paint.Finite(x) {
			continue
		} else if x != float64(int32(x)) {
			return Codebook{}, false
		}
		if x < least {
			least = x
		}
		if x > greatest {
			greatest = x
		}
	}
	if greatest < least || greatest-least > math.MaxUint16 {
		return Codebook{}, false
	}
	codes := raw.Make[int32](len(values))
	for i, x := range values {
		if paint.Finite(x) {
			codes[i] = int32(x-least) + 1
		}
	}
	return Codebook{First: least, Exact: true, Codes: Pack(codes, 1)}, true
}

// Encode returns whole numbers of up to 16 bits as they are, and other values with at most so many levels. If they have more,
// most levels are spread evenly over the scale, and the rest over what lies beyond it.
func Encode(values []float64, scale paint.Scale, levels int) Codebook {
	if book, ok := wholeNumbers(values); ok {
		return book
	}
	table, exact := distinct(values, levels)
	if !exact {
		least, greatest := paint.Range(values, false, 0)
		spread := func(s paint.Scale, n int) {
			for i := range n {
				table = append(table, s.Value(float64(i)/float64(n-1)))
			}
		}
		spread(scale, levels-levels/8*2)
		spread(paint.Scale{Low: min(least, scale.Low), High: scale.Low}, levels/8)
		spread(paint.Scale{Low: scale.High, High: max(greatest, scale.High)}, levels/8)
		slices.Sort(table)
		table = slices.Compact(table)
	}
	codes := raw.Make[int32](len(values))
	parallel.For(len(values), 1<<16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if i > lo && values[i] == values[i-1] {
				codes[i] = codes[i-1]
			} else if paint.Finite(values[i]) {
				codes[i] = int32(1 + nearest(table, values[i]))
			}
		}
	})
	book := Codebook{Table: make([]json.Number, len(table)), Exact: exact, Codes: Pack(codes, 1)}
	for i, x := range table {
		bits := 64
		if float64(float32(x)) == x {
			bits = 32
		}
		book.Table[i] = json.Number(strconv.FormatFloat(x, 'g', -1, bits))
	}
	return book
}

// distinct returns the finite values in order, if there are no more than most.
func distinct(values []float64, most int) (table []float64, ok bool) {
	seen := map[float64]bool{}
	for i, x := range values {
		if paint.Finite(x) && (i == 0 || x != values[i-1]) {
			if seen[x] = true; len(seen) > most {
				return nil, false
			}
		}
	}
	return slices.Sorted(maps.Keys(seen)), true
}

func nearest(table []float64, x float64) int {
	i, _ := slices.BinarySearch(table, x)
	if i == len(table) || i > 0 && x-table[i-1] < table[i]-x {
		return i - 1
	}
	return i
}

// Hex returns a colour as CSS writes it.
func Hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// Colors returns the bytes of colours, four to each.
func Colors(colors []color.RGBA) (rgba []byte) {
	for _, c := range colors {
		rgba = append(rgba, c.R, c.G, c.B, c.A)
	}
	return rgba
}

// Common returns the settings that common.js reads: the title, the colour bar, the legend and the note.
func Common(f paint.Frame, palette []color.RGBA) Settings {
	legend := []Settings{}
	for _, key := range f.Legend {
		entry := Settings{"name": key.Name}
		if key.Color != nil {
			entry["color"] = Hex(key.Color)
		}
		legend = append(legend, entry)
	}
	s := Settings{"title": f.Title, "note": f.Note, "legend": legend, "palette": Colors(palette), "missing": Colors([]color.RGBA{paint.Missing})}
	if f.Bar != nil {
		s["scale"] = Scale(f.Bar)
	}
	return s
}

// Scale returns a scale as common.js reads it.
func Scale(s *paint.Scale) Settings {
	return Settings{"low": s.Low, "high": s.High, "log": s.Log, "unit": s.Unit, "ramp": Colors(s.Ramp[:])}
}
