// Package yaegi runs units on the interpreter of that name.
package yaegi

import (
	"errors"
	"reflect"

	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"golang.org/x/tools/go/ssa"
)

// Compile is a [link.Engine].
func Compile(*link.Unit) (map[*ssa.Function]reflect.Value, error) {
	return nil, errors.New("the yaegi engine is not built in yet; use --engine ixgo")
}
