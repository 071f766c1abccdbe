package link

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"golang.org/x/tools/go/ssa"
)

// nativeInstance returns compiled code for a generic function of the Go library, where there is some. Sorting a
// million voxels would take a minute if it were interpreted.
func nativeInstance(f *ssa.Function) reflect.Value {
	object := f.Object()
	switch {
	case object.Pkg() == nil:
	case object.Pkg().Path() == "maps" && object.Name() == "clone":
		return reflect.ValueOf(cloneMap)
	case object.Pkg().Path() == "slices" && len(f.TypeArgs()) > 0:
		if slice, ok := types.Unalias(f.TypeArgs()[0]).(*types.Slice); ok {
			if element, ok := types.Unalias(slice.Elem()).(*types.Basic); ok {
				return reflect.ValueOf(sliceFunctions()[element.Kind()][object.Name()])
			}
		}
	}
	return reflect.Value{}
}

var sliceFunctions = sync.OnceValue(func() map[types.BasicKind]map[string]any {
	return map[types.BasicKind]map[string]any{
		types.Int: forSlices[int](), types.Int16: forSlices[int16](), types.Int32: forSlices[int32](), types.Int64: forSlices[int64](),
		types.Uint8: forSlices[uint8](), types.Uint16: forSlices[uint16](), types.Uint32: forSlices[uint32](),
		types.Float32: forSlices[float32](), types.Float64: forSlices[float64](), types.String: forSlices[string](),
	}
})

func forSlices[E cmp.Ordered]() map[string]any {
	return map[string]any{
		"Sort": slices.Sort[[]E], "Min": slices.Min[[]E], "Max": slices.Max[[]E], "Reverse": slices.Reverse[[]E],
		"Equal": slices.Equal[[]E], "Index": slices.Index[[]E], "Contains": slices.Contains[[]E], "Compact": slices.Compact[[]E],
	}
}

func cloneMap(m any) any {
	from := reflect.ValueOf(m)
	defer guard.LockMap(from).Unlock()
	to := reflect.MakeMapWithSize(from.Type(), from.Len())
	for key, value := range from.Seq2() {
		to.SetMapIndex(key, value)
	}
	return to.Interface()
}
