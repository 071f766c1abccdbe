package show

import (
	"cmp"
	"fmt"
	"slices"
)

// A keeper bends a lattice so that it passes through chosen voxels. A plane moves by less than the gap to the next, or is added.
type keeper struct {
	lattice
	axes   [3]axis
	pinned [3]map[int]bool
	room   [3]int // for more planes
}

func newKeeper(b *block, l lattice) *keeper {
	k := &keeper{lattice: l, axes: b.axes}
	for i := range k.pinned {
		k.pinned[i], k.room[i] = map[int]bool{}, max(8, len(l[i])/8)
	}
	return k
}

// find returns the place along an axis of the first plane that is not before an index, and whether it is that index.
func (k *keeper) find(axis, index int) (int, bool) {
	return slices.BinarySearchFunc(k.lattice[axis], index, func(a, b int) int {
		if k.axes[axis].flipped {
			a, b = b, a
		}
		return cmp.Compare(a, b)
	})
}

// pin puts a plane of each axis through a voxel for good, as far as there is room.
func (k *keeper) pin(voxel [3]int) {
	for axis, a := range k.axes {
		index, planes := voxel[a.source], k.lattice[axis]
		if i, found := k.find(axis, index); !found {
			movable := slices.DeleteFunc([]int{i - 1, i}, func(j int) bool { return j < 0 || j == len(planes) || k.pinned[axis][planes[j]] })
			distance := func(j int) int { return max(planes[j]-index, index-planes[j]) }
			switch {
			case len(movable) > 0:
				planes[slices.MinFunc(movable, func(a, b int) int { return distance(a) - distance(b) })] = index
			case k.room[axis] > 0:
				k.lattice[axis] = slices.Insert(planes, i, index)
				k.room[axis]--
			default:
				return
			}
		}
		k.pinned[axis][index] = true
	}
}

// keep passes through a voxel of each label of some censuses, the first before the rest. It says what it has no room for.
func (k *keeper) keep(censuses ...census) (lost string) {
	tried := map[[3]int]bool{}
	// A plane that moves may leave a label that it passed through.
	for moved := true; moved; {
		moved, lost = false, ""
		for _, c := range censuses {
			missing := c.missing(k.lattice)
			for _, label := range missing {
				if voxel := c.voxels[label]; !tried[voxel] {
					tried[voxel], moved = true, true
					k.pin(voxel)
				}
			}
			if len(missing) > 0 && lost == "" {
				lost = fmt.Sprintf("without %d of the %d %s", len(missing), len(c.voxels), c.what)
			}
		}
	}
	return lost
}
