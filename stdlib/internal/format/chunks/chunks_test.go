package chunks

import (
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// counting returns a random grid whose every element is its own place in the array, and how often each chunk is loaded.
func counting(rng *rand.Rand) (Grid, []atomic.Int32) {
	g := Grid{Fill: make([]byte, 4)}
	for range 1 + rng.IntN(4) {
		g.Shape, g.Chunk = append(g.Shape, 1+rng.IntN(9)), append(g.Chunk, 1+rng.IntN(5))
	}
	g.Order = rng.Perm(len(g.Shape))
	counts := Cover(g.Shape, g.Chunk)
	loads := make([]atomic.Int32, Count(counts))
	g.Load = func(index []int, _ *codec.Buffers) ([]byte, error) {
		loads[Offset(index, Strides(counts, nil))].Add(1)
		values := make([]int32, Count(g.Chunk))
		for n := range values {
			stored, place := Index(n, Pick(g.Chunk, g.Order)), 0
			for axis, length := range g.Shape {
				place = place*length + index[axis]*g.Chunk[axis] + stored[slices.Index(g.Order, axis)]
			}
			values[n] = int32(place)
		}
		return dense.View[byte](values), nil
	}
	return g, loads
}

func TestOnlyNeededChunksAreDecodedAndOnce(t *testing.T) {
	rng, scratch := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for range 300 {
		g, loads := counting(rng)
		b, err := Open(g)
		if err != nil {
			t.Fatal(err)
		}
		b.Confine([]int{0, 1, 2000}[rng.IntN(3)], scratch)
		needed, total := make([]int32, len(loads)), Count(g.Shape)
		for at, end := rng.IntN(total/2+1), total-rng.IntN(total/2+1); at < end; {
			values := make([]int32, 1+rng.IntN(min(end-at, 60)))
			if _, err := b.ReadAt(dense.View[byte](values), int64(4*at)); err != nil {
				t.Fatal(err)
			}
			for _, value := range values {
				if int(value) != at {
					t.Fatalf("in %v by %v, element %d is %d", g.Shape, g.Chunk, at, value)
				}
				index := Index(at, g.Shape)
				for axis := range index {
					index[axis] /= g.Chunk[axis]
				}
				needed[Offset(index, Strides(Cover(g.Shape, g.Chunk), nil))] = 1
				at++
			}
		}
		for n := range loads {
			joined := !slices.Equal(b.Chunk, g.Chunk) // a chunk then brings its neighbours in a row
			if loaded := loads[n].Load(); loaded != needed[n] && (!joined || loaded != 1) {
				t.Fatalf("in %v by %v, chunk %d was loaded %d times, want %d", g.Shape, g.Chunk, n, loads[n].Load(), needed[n])
			}
		}
		if left, _ := os.ReadDir(scratch); b.Close() != nil || len(left) > 0 {
			t.Fatalf("%v is left", left)
		}
	}
}
