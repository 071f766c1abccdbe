package ndimage

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

const wordBits = 32

func (k cudaKernels) extremeAlong(out, in *gpu.Array, taps, before int, greatest bool, l lines) {
	grid, shared, tiled := overLines(l, taps, max(in.DType().Size(), 4), 16)
	launch.ExtremeAlong(k.s, grid, shared, cuda.Type(in.DType()), tiled, raw.Buffer(out), raw.Buffer(in), taps, before, numeric.Bit(greatest), l.outer, l.n, l.inner)
}

func (cudaKernels) extremeAtOnce(*gpu.Array, [3]int, box, bool) *gpu.Array { return nil }

func (k cudaKernels) windowExtreme(out, in *gpu.Array, w window, greatest bool) {
	offsets := in.Device().FromSlice(w.offsets)
	defer offsets.Free()
	launch.WindowExtreme(k.s, w.grid(), cuda.Type(in.DType()), raw.Buffer(out), raw.Buffer(in), raw.Buffer(offsets), len(w.offsets),
		numeric.Bit(greatest), cuda.ExtentOf(w.n), cuda.ExtentOf(w.padded))
}

func (k cudaKernels) packBits(mask, grey *gpu.Array, n, pad, words [3]int, invert bool) *gpu.Array {
	bits := raw.Empty(mask.Device(), gpu.Uint32, words[:]...)
	launch.PackBits(k.s, cuda.Blocks(bits.Len(), threads), raw.Buffer(bits), raw.Buffer(grey), raw.Buffer(mask),
		cuda.ExtentOf(n), cuda.ExtentOf(pad), cuda.ExtentOf(words), numeric.Bit(invert))
	return bits
}

// spreadBits erodes or dilates bytes that turn out to be all 0 or 1.
func (k cudaKernels) spreadBits(mask *gpu.Array, n [3]int, f footprint, greatest bool) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	words := [3]int{n[0] + 2*f.reach[0], n[1] + 2*f.reach[1], numeric.CeilDiv(n[2], wordBits) + 2*f.reach[2]/wordBits + 1}
	grey := temp.Keep(raw.Zeros(mask.Device(), gpu.Int32, 1))
	bits := temp.Keep(k.packBits(mask, grey, n, f.reach, words, !greatest))
	var program []int
	for length, starts := range f.chords(wordBits) {
		var byShift [wordBits][]int
		for _, o := range starts.offsets {
			z, y, x := o[0]+f.reach[0], o[1]+f.reach[1], o[2]+f.reach[2]
			byShift[x%wordBits] = append(byShift[x%wordBits], (z*words[1]+y)*words[2]+x/wordBits)
		}
		for shift, offsets := range byShift {
			if offsets != nil {
				program = append(append(program, shift, length, len(offsets)), offsets...)
			}
		}
	}
	if grey.Item() != 0 {
		return nil
	}
	chords, out := temp.Keep(mask.Device().FromSlice(program)), like(mask)
	launch.SpreadBits(k.s, cuda.Blocks(n[0]*n[1]*numeric.CeilDiv(n[2], wordBits), threads), raw.Buffer(out), raw.Buffer(bits), raw.Buffer(chords), len(program),
		cuda.ExtentOf(n), cuda.ExtentOf(words), numeric.Bit(!greatest))
	return out
}

func (k cudaKernels) components(labels, mask *gpu.Array, n [3]int, reach int) []int {
	var temp raw.Scope
	defer temp.Free()
	d, shape := mask.Device(), [3]int{n[0], n[1], numeric.CeilDiv(n[2], wordBits)}
	bits, words := temp.Keep(k.packBits(mask, nil, n, [3]int{}, shape, false)), cuda.ExtentOf(shape)
	counts, byWord := temp.Keep(raw.Empty(d, gpu.Uint8, bits.Len())), cuda.Blocks(bits.Len(), threads)
	launch.ComponentsCount(k.s, byWord, raw.Buffer(counts), raw.Buffer(bits), words)
	ends := temp.Keep(counts.CumSum(0).Compute())
	runs := max(int(ends.At(-1)), 1) // an empty mask gets a run of no voxels
	parents, byRun := temp.Keep(raw.Copy(temp.Keep(d.Arange(gpu.Int32, runs)))), cuda.Blocks(runs, threads)
	lengths, roots := temp.Keep(raw.Zeros(d, gpu.Int32, runs)), temp.Keep(raw.Empty(d, gpu.Uint8, runs))
	launch.ComponentsJoin(k.s, byWord, raw.Buffer(parents), raw.Buffer(lengths), raw.Buffer(bits), raw.Buffer(ends), words, reach)
	launch.ComponentsFlatten(k.s, byRun, raw.Buffer(parents), raw.Buffer(roots), runs)
	numbers := temp.Keep(roots.CumSum(0).Compute())
	sizes := temp.Keep(raw.Zeros(d, gpu.Int64, 1+int(numbers.At(-1))))
	launch.ComponentsNumber(k.s, byRun, raw.Buffer(parents), raw.Buffer(sizes), raw.Buffer(lengths), raw.Buffer(numbers), runs)
	launch.ComponentsPaint(k.s, byWord, raw.Buffer(labels), raw.Buffer(parents), raw.Buffer(bits), raw.Buffer(ends), words, n[2])
	all := sizes.Ints()
	if all[1] == 0 {
		return all[:1]
	}
	return all
}
