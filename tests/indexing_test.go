package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// randomIndex returns an index for the array a of indexingCell, as both a cell and Python can write it. Some are wrong.
func randomIndex(random *rand.Rand) string {
	shape := []int{4, 5, 3, 6}
	end := func() string { return []string{"", fmt.Sprint(random.IntN(15) - 7)}[random.IntN(2)] }
	dots, skipped := random.IntN(8), random.IntN(3)
	var parts []string
	for axis := 0; axis < len(shape) && (len(parts) == 0 || random.IntN(7) > 0); axis++ {
		if axis == dots {
			if parts, axis = append(parts, "..."), axis+skipped; axis >= len(shape) {
				break
			}
		}
		n, part := shape[axis], ""
		switch random.IntN(12) {
		case 0, 1, 2:
			part = fmt.Sprint(random.IntN(2*n+1) - n)
		case 3:
			part = []string{"pair", "column", "single"}[random.IntN(3)]
		case 4:
			part = []string{"pair", "repeats"}[random.IntN(2)]
		case 5:
			part = fmt.Sprintf("a[%s] %% 3 == 1", strings.Join(slices.Replace([]string{"0", "1", "2", "3"}, axis, axis+1, ":"), ", "))
			if axis < 3 && random.IntN(2) == 0 {
				part = fmt.Sprintf("a[%s] %% 7 < 2", strings.Join(slices.Replace([]string{"0", "1", "2", "3"}, axis, axis+2, ":", ":"), ", "))
				axis++
			}
		case 6:
			part = ":"
		case 7, 8:
			part = []string{"1:", ":-1", "1:-1", "::-1", "-2::-1"}[random.IntN(5)]
		default:
			part = end() + ":" + end() + []string{"", ":", ":2", ":-1", ":-2", ":3"}[random.IntN(6)]
		}
		parts = append(parts, part)
	}
	if random.IntN(4) == 0 {
		parts = slices.Insert(parts, random.IntN(len(parts)+1), "nil")
	}
	return strings.Join(parts, ", ")
}

const indexingCell = `
	a := (gpu.Arange(gpu.Int32, 360) * 7 % 361).Reshape(4, 5, 3, 6)
	pair, column, single, repeats := []int{2, -1}, gpu.FromSlice([][]int16{{0}, {-3}, {1}}), gpu.FromSlice([]int64{1}), []int{1, 1}
	var results []any
	record := func(f func() *gpu.Array) {
		results = append(results, nil)
		_ = gpu.Try(func() { x := f(); results[len(results)-1] = [][]int{x.Shape(), x.Ints()} })
	}
	// like returns other values for a part, with every second axis of length 1 if it is to be broadcast.
	func like(part *gpu.Array, broadcast bool) *gpu.Array {
		shape, n := part.Shape(), 1
		for axis := range shape {
			if broadcast && axis%2 == 0 {
				shape[axis] = 1
			}
			n *= shape[axis]
		}
		return 1000 + gpu.Arange(gpu.Float32, n).Reshape(shape...)
	}`

const indexingInNumPy = `
import json, numpy as np
a = (np.arange(360) * 7 % 361).reshape(4, 5, 3, 6)
pair, column, single, repeats, nil, true, false = [2, -1], np.array([[0], [-3], [1]]), [1], [1, 1], None, True, False
def like(part, broadcast):
    shape = [1 if broadcast and axis % 2 == 0 else n for axis, n in enumerate(part.shape)]
    return 1000 + np.arange(np.prod(shape, dtype=int)).reshape(shape)
statements, results = open("statements.txt").read().splitlines(), json.load(open("out.json"))["values"]["results"]
refused = 0
for statement, ours in zip(statements, results, strict=True):
    b = a.copy()
    try:
        exec(statement)
        want = [list(b.shape), b.ravel().tolist()]
    except IndexError:
        want, refused = None, refused + 1
    assert ours == want, (statement, ours, want)
assert 0 < refused < len(statements) / 4, refused`

func TestRandomIndicesAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	for seed, device := range []string{"cpu", "cuda"} {
		t.Run(device, func(t *testing.T) {
			d, random, count := newDesk(t), rand.New(rand.NewPCG(uint64(seed), 20)), 600
			if device == "cuda" {
				d.env, count = append(d.env, devicetest.Environment(t)...), 150
			}
			cells, statements := []string{indexingCell}, ""
			for range count {
				index := randomIndex(random)
				write := []string{"b[#] = -1", "b[#] = like(a[#], false)", "b[#] = like(a[#], true)", "b[#] *= 2"}[random.IntN(4)]
				cell := ""
				for _, statement := range []string{"b = a[#]", write} {
					statement = strings.ReplaceAll(statement, "#", index)
					cell, statements = cell+"record(func() *gpu.Array { b := a; "+statement+"; return b })\n", statements+statement+"\n"
				}
				cells = append(cells, cell)
			}
			d.write("statements.txt", statements)
			d.writeNotebook("in.ipynb", append(cells, `report.Value("results", results)`)...)
			d.gopherscope("run", "in.ipynb", "--device", device, "--results", "out.json")
			d.python("-c", indexingInNumPy)
		})
	}
}
