package brick

import (
	"context"
	"errors"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Turn returns a new store with the axes of s flipped and swapped, as turn does to each of its slabs on the CPU.
// The first axis of s becomes the given axis of the result, and runs backwards there if reversed is set.
func (p Place) Turn(ctx context.Context, s *Store, turn func(slab *gpu.Array) *gpu.Array, axis int, reversed bool) (*Store, error) {
	var out *Store
	err := p.EachSlab(ctx, s, func(slab *gpu.Array, first int) (err error) {
		turned := turn(slab)
		defer turned.Free()
		shape, planes := turned.Shape(), slab.Shape()[0]
		if shape[axis] = s.Shape[0]; out == nil {
			if out, err = p.newStore(s.Type, shape, 0, false); err != nil {
				return err
			}
		}
		if reversed {
			first = s.Shape[0] - first - planes
		}
		plane := s.Type.Size()
		for _, n := range shape[axis+1:] {
			plane *= n
		}
		data, run := raw.Bytes(turned), planes*plane
		for i := 0; i*run < len(data) && err == nil; i++ {
			err = out.copyRun(data[i*run:][:run], (i*s.Shape[0]+first)*plane, true)
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return out, nil
}
