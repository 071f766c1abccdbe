package kernel

import "runtime/debug"

const module = "github.com/gopherscope/gopherscope"

// stamped is the version of a release, which the linker sets.
var stamped string

// Version returns the version of the release or of the module, such as "v0.3.0", or "devel" where the build recorded none.
func Version() string {
	if stamped != "" {
		return stamped
	}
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
