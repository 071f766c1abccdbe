// Package files says what a file holds, and writes it again in another format, as the commands info and convert do.
// It also reads the settings that lie beside the arrays of MAT, HDF5 and Zarr files, and writes MAT-files of several variables.
package files

import (
	"context"
	"encoding/json"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A Description is what a file or a folder holds.
type Description struct{ facts format.Facts }

// String returns a fact to a line.
func (d *Description) String() string { return d.facts.String() }

// MarshalJSON returns the facts as one object.
func (d *Description) MarshalJSON() ([]byte, error) { return json.Marshal(d.facts) }

// Warnings returns what was odd about the file.
func (d *Description) Warnings() []string { return d.facts.Warnings() }

// Describe returns what a file or a folder holds: an array, a mesh, a matrix, a table or a video.
func Describe(ctx context.Context, path string, options ...volume.Options) (*Description, error) {
	facts, err := format.Describe(ctx, path, readOptions(options))
	if err != nil {
		return nil, err
	}
	return &Description{facts}, nil
}

// Convert replaces out with what in holds, in the format that out's extension names, and returns any warnings.
// Values and the order of axes are kept. An array passes slab by slab where both formats allow.
func Convert(ctx context.Context, in, out string, options ...volume.Options) (warnings []string, err error) {
	return format.Convert(ctx, in, out, readOptions(options))
}

func readOptions(options []volume.Options) (read format.Options) {
	for _, o := range options {
		read = format.Options{
			Variable: o.Variable, Series: o.Series, Scan: o.Scan,
			Shape: o.Shape, Type: o.Type, Offset: int64(o.Offset), BigEndian: o.BigEndian,
		}
	}
	return read
}
