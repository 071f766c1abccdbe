package raw

import (
	"path"
	"reflect"
)

// Options returns the options that a caller gave as a last parameter, or the zero value for none.
func Options[T any](given []T) (o T) {
	if len(given) > 1 {
		Failf("%s: want at most one %s, have %d", path.Base(reflect.TypeFor[T]().PkgPath()), reflect.TypeFor[T]().Name(), len(given))
	} else if len(given) == 1 {
		o = given[0]
	}
	return o
}
