// Package version tells which build of gopherscope is running.
package version

import "runtime/debug"

const module = "github.com/gopherscope/gopherscope"

// String returns the module's version as the go command recorded it, such as "v0.3.0", or "devel" where it recorded none.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "devel"
	}
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path == module && m.Version != "" && m.Version != "(devel)" {
			return m.Version
		}
	}
	return "devel"
}
