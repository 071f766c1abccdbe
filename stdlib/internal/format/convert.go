package format

import (
	"context"
	"errors"
	"io"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Convert replaces out with what in holds, in the format that out's extension names, and returns any warnings.
// Values and the order of axes are kept. An array passes slab by slab where both formats allow.
func Convert(ctx context.Context, in, out string, options Options) (warnings []string, err error) {
	options.Exact = true
	k, ext := kindUnknown, extension(out)
	if options.Shape == nil {
		if k, _, err = detect(in); err != nil {
			return nil, input.Failure(in, err)
		}
	}
	switch {
	case meshWriters[ext] != nil || meshReaders[k] != nil && containers[k] == nil:
		f, err := ReadMesh(in)
		if err != nil {
			return nil, err
		}
		return f.Warnings, WriteMesh(out, &f.Mesh)
	case isMatrixName(out) || ext == ".mat" && isSparse(k, in, options.Variable):
		m, err := readMatrix(in, options)
		if err != nil {
			return nil, input.Failure(in, err)
		}
		return nil, WriteMatrix(out, m)
	case ext == ".mp4" || k == kindVideo || k == kindY4M:
		clip, err := OpenClip(in, options)
		if err != nil {
			return nil, err
		} else if ext != ".mp4" {
			return clipToArray(ctx, out, clip)
		}
		err = WriteClip(ctx, out, clip)
		return clip.Warnings.List(), err
	case k == kindTable && ext == ".csv":
		t, err := csvfile.Read(in)
		if err != nil {
			return nil, input.Failure(in, err)
		}
		return t.Warnings, Replace(out, func(w io.Writer) error { return csvfile.Write(w, t.Plain()) })
	case !inSlabs(out) && wholeWriters[ext] == nil:
		return nil, dense.WriteFailure(out, errors.New(arrayNames+"; or in .vtu, .stl, .ply, .mtx or .mp4"))
	}
	return convertArray(ctx, in, out, options)
}

func convertArray(ctx context.Context, in, out string, options Options) ([]string, error) {
	f, err := Open(in, options)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, _ := f.Size()
	if len(f.Shape) == 0 || size == 0 || f.ColumnMajor || !inSlabs(out) {
		a, err := f.All()
		if err != nil {
			return nil, input.Failure(in, err)
		}
		warnings, err := Write(out, a)
		return append(f.Warnings, warnings...), err
	} else if err := f.CheckExpansion(); err != nil {
		return nil, input.Failure(in, err)
	}
	w, warnings, err := Create(out, dense.Header{Type: f.ValueType(), Shape: f.Shape, Geometry: f.Geometry})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	// Seen as one long row, the array can be cut anywhere, however large its planes are.
	const run = 1 << 20
	row := *f
	row.Shape, row.Geometry = []int{int(size) / f.Type.Size()}, dense.Geometry{}
	for lo := 0; lo < row.Shape[0]; lo += run {
		a, err := row.Slab(lo, min(lo+run, row.Shape[0]))
		if err != nil {
			return nil, input.Failure(in, err)
		} else if _, err := w.Write(a.Data); err != nil {
			return nil, err
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return append(f.Warnings, warnings...), w.Commit()
}
