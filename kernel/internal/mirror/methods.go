package mirror

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"github.com/goplus/reflectx"
	_ "github.com/goplus/reflectx/icall/icall8192" // the entry points through which compiled code calls methods
)

// methodTable returns the methods of *t, and how many of them t itself has.
func methodTable(t types.Type) (all []*types.Selection, byValue int) {
	if types.IsInterface(t) {
		return nil, 0
	}
	values := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if own := values.Lookup(selection.Obj().Pkg(), selection.Obj().Name()); own != nil {
			selection = own
		}
		all = append(all, selection)
	}
	// The runtime's order: exported names first.
	slices.SortStableFunc(all, func(a, b *types.Selection) int {
		return cmp.Or(cmp.Compare(min(len(hiddenIn(a.Obj())), 1), min(len(hiddenIn(b.Obj())), 1)), cmp.Compare(a.Obj().Name(), b.Obj().Name()))
	})
	return all, values.Len()
}

func withMethods(r reflect.Type, byValue, all int) reflect.Type {
	if all == 0 {
		return r
	}
	return reflectx.NewContext().NewMethodSet(r, byValue, all)
}

// reflectx keeps its method tables in unguarded globals.
var tables sync.Mutex

func (m *Mapper) setMethods(r reflect.Type, methods []Method) {
	if len(methods) == 0 {
		return
	}
	entries := make([]reflectx.Method, len(methods))
	for i, method := range methods {
		f := method.Selection.Obj()
		entries[i] = reflectx.MakeMethod(f.Name(), hiddenIn(f), method.Type.In(0) != r, m.Type(f.Type()), m.body(method))
	}
	tables.Lock()
	defer tables.Unlock()
	if capacity, _, free := reflectx.IcallStat(); free < 2*len(entries) {
		panic(fmt.Errorf("the types declared so far have used up the %d methods that one process can make; restart the kernel", capacity))
	}
	if err := setTable(r, entries); err != nil {
		panic(fmt.Errorf("cannot make the methods of %v: %w", r, err))
	}
}
