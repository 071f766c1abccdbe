package format

import (
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
)

// A depth turns the pictures of one clip into frames. Cameras of 8, 10 or 12 bits store them in the low bits of 16, whose top
// 8 would be black. So the first picture of 16 bits makes it look through the clip, until a value needs more than 12.
type depth struct {
	count int
	once  sync.Once
	spare int // the bits that no value uses
}

func (d *depth) frame(i int, picture func(int) (*dense.Array, error)) (movie.Frame, error) {
	a, err := picture(i)
	if err != nil {
		return movie.Frame{}, err
	} else if a.Type != gpu.Uint16 {
		return movie.FromArray(a)
	}
	d.once.Do(func() { d.spare = spareBits(d.count, picture) })
	if d.spare > 0 {
		values := slices.Clone(dense.View[uint16](a.Data))
		for i := range values {
			values[i] <<= d.spare
		}
		a = &dense.Array{Header: a.Header, Data: dense.View[byte](values)}
	}
	return movie.FromArray(a)
}

func spareBits(count int, picture func(int) (*dense.Array, error)) int {
	var used uint16
	for i := 0; i < count && used < 1<<12; i++ {
		if a, err := picture(i); err == nil && a.Type == gpu.Uint16 { // an error comes again when that frame is played
			channels := 1
			if len(a.Shape) == 3 {
				channels = a.Shape[2]
			}
			for k, value := range dense.View[uint16](a.Data) {
				if channels%2 == 1 || k%channels != channels-1 { // not alpha
					used |= value
				}
			}
		}
	}
	for _, bits := range []int{8, 10, 12} {
		if used < 1<<bits {
			return 16 - bits
		}
	}
	return 0
}
