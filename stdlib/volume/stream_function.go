package volume

import (
	"context"
	"errors"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

var errNoStream = errors.New("volume: want at least one stream")

// apply runs a function for one element on a brick of s, and returns the result on the brick's device.
func (s *Stream) apply(b Brick, reach int, run func(arrays ...*gpu.Array) *gpu.Array) *gpu.Array {
	first := (*gpu.Array)((*core.Array)(b.Data).Within(core.Region{Origin: b.Origin, Shape: s.Shape(), Reach: reach}))
	defer first.Free()
	result := run(append([]*gpu.Array{first}, b.With...)...)
	defer result.Free()
	return result.To(b.Data.Device())
}

// Map is gpu.Map for streams on one grid. It works where the first does.
func Map(ctx context.Context, f any, streams ...*Stream) (*Stream, error) {
	if len(streams) == 0 {
		return nil, errNoStream
	}
	run := func(arrays ...*gpu.Array) *gpu.Array { return gpu.Map(f, arrays...) }
	return streams[0].MapBricks(ctx, 0, func(b Brick) *gpu.Array { return streams[0].apply(b, 0, run) }, streams[1:]...)
}

// Stencil is gpu.StencilWith for streams of up to three axes. reach is the largest offset that f uses: a larger one is an
// error. The border cannot be Wrap.
func Stencil(ctx context.Context, reach int, border gpu.Border, f any, streams ...*Stream) (_ *Stream, err error) {
	defer raw.Catch(&err)
	switch {
	case len(streams) == 0:
		return nil, errNoStream
	case border == gpu.Wrap:
		return nil, errors.New("volume: a brick cannot see the far face, so a streamed stencil's border cannot be Wrap")
	case len(streams[0].Shape()) > 3:
		return nil, fmt.Errorf("volume: a streamed stencil takes up to three axes, have shape %v", streams[0].Shape())
	}
	run := func(arrays ...*gpu.Array) *gpu.Array { return gpu.StencilWith(border, f, arrays...) }
	return streams[0].MapBricks(ctx, reach, func(b Brick) *gpu.Array { return streams[0].apply(b, reach, run) }, streams[1:]...)
}

// MapReduce is gpu.MapReduce for streams on one grid.
func MapReduce(ctx context.Context, f, combine any, streams ...*Stream) (_ *gpu.Array, err error) {
	defer raw.Catch(&err)
	if len(streams) == 0 {
		return nil, errNoStream
	}
	var parts raw.Scope
	defer parts.Free()
	run := func(arrays ...*gpu.Array) *gpu.Array { return gpu.MapReduce(f, combine, arrays...) }
	_, err = streams[0].run(ctx, retried, 0, streams[1:], func(b Brick) *gpu.Array {
		parts.Keep(streams[0].apply(b, 0, run).Compute())
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, part := range parts.Scope {
		parts.Scope[i] = raw.Then(part, part.To(brick.PlaceOf(streams[0]).Device))
	}
	return gpu.MapReduce(nil, combine, gpu.Stack(0, parts.Scope...)).Compute(), nil
}
