package cudagen

import (
	"fmt"
	"slices"
	"strings"
)

// instances returns every combination of the template parameters' values.
func (k kernel) instances() [][]string {
	all := [][]string{nil}
	for _, c := range k.template {
		var longer [][]string
		for _, prefix := range all {
			for _, v := range c.values {
				longer = append(longer, append(slices.Clone(prefix), v))
			}
		}
		all = longer
	}
	return all
}

func (k kernel) entryName(values []string) string {
	return strings.Join(append([]string{k.name}, values...), "_")
}

// EntryNames returns the names of the file's entry points.
func (f *File) EntryNames() (names []string) {
	for _, k := range f.kernels {
		for _, values := range k.instances() {
			names = append(names, k.entryName(values))
		}
	}
	return names
}

// Entries returns C++ that includes the file and gives each instance of each kernel an entry point.
func (f *File) Entries() string {
	var b strings.Builder
	fmt.Fprintf(&b, "#include \"%s.cu\"\nnamespace entries {\n", f.Name)
	for _, k := range f.kernels {
		var params, args []string
		for _, p := range k.params {
			if p.isPointer() {
				params, args = append(params, "void *__restrict__ "+p.name), append(args, "AnyPointer{"+p.name+"}")
			} else {
				params, args = append(params, "const __grid_constant__ "+p.valueType()+" "+p.name), append(args, p.name)
			}
		}
		bounds := fmt.Sprint(k.threads)
		if k.blocks > 0 {
			bounds += fmt.Sprint(", ", k.blocks)
		}
		for _, values := range k.instances() {
			callee := "::" + k.name
			if values != nil {
				callee += "<" + strings.Join(values, ", ") + ">"
			}
			fmt.Fprintf(&b, "extern \"C\" __global__ void __launch_bounds__(%s) %s(%s) { %s(%s); }\n",
				bounds, k.entryName(values), strings.Join(params, ", "), callee, strings.Join(args, ", "))
		}
	}
	return b.String() + "}\n"
}
