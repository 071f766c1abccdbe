package cudagen

import (
	"fmt"
	"go/format"
	"strings"
)

const driver = "github.com/gopherscope/gopherscope/cuda"

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// goType returns the Go type with the same layout. Apart from int, types.cuh gives C++ types their Go names.
func (f field) goType() string {
	t := f.valueType()
	switch t {
	case "int":
		t = "int32"
	case "Extent", "Type":
		t = "cuda." + t
	}
	if f.length != "" {
		t = "[" + f.length + "]" + t
	}
	return t
}

// Launchers returns the Go source of the file's launchers, and of the structs and enums that it exports.
func (f *File) Launchers() ([]byte, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "// Code generated from %s.cu. DO NOT EDIT.\n\npackage launch\n\n", f.Name)
	if len(f.kernels) == 0 {
		fmt.Fprintf(&b, "import _ \"embed\"\n\n// %sPTX holds the functions of %s.cu.\n//\n//go:embed %[2]s.ptx\nvar %[1]sPTX string\n", exported(f.Name), f.Name)
		return format.Source([]byte(b.String()))
	}
	fmt.Fprintf(&b, "import (\n_ \"embed\"\n\"unsafe\"\n\n%q\n)\n\n", driver)
	fmt.Fprintf(&b, "//go:embed %s.ptx\nvar %sPTX string\n\n", f.Name, f.Name)
	for _, e := range f.enums {
		fmt.Fprintf(&b, "// %s is the enum of that name in %s.cu.\ntype %[1]s int32\n\n// The values of %[1]s.\nconst (\n", e.name, f.Name)
		fmt.Fprintf(&b, "%s %s = iota\n%s\n)\n\n", e.values[0], e.name, strings.Join(e.values[1:], "\n"))
	}
	for _, s := range f.structs {
		fmt.Fprintf(&b, "// %s is the struct of that name in %s.cu.\ntype %[1]s struct {\n", s.name, f.Name)
		for _, field := range s.fields {
			fmt.Fprintf(&b, "%s %s\n", exported(field.name), field.goType())
		}
		b.WriteString("}\n\n")
	}
	for _, k := range f.kernels {
		k.writeLauncher(&b, f.Name)
	}
	return format.Source([]byte(b.String()))
}

func (k kernel) writeLauncher(b *strings.Builder, file string) {
	params := []string{"stream *cuda.Stream", "grid cuda.Grid"}
	var kinds, setup string
	var values, args, buffers []string
	shared := "0"
	if k.dynamic {
		params, shared = append(params, "sharedBytes int"), "sharedBytes"
	}
	for _, c := range k.template {
		if name := "of" + c.name; c.isType {
			params, values, kinds = append(params, name+" cuda.Type"), append(values, "int("+name+")"), kinds+"t"
		} else {
			params, values, kinds = append(params, name+" int"), append(values, name), kinds+"i"
		}
	}
	var slots, slotValues []string
	for _, p := range k.params {
		outside, inside, value := p.goType(), p.goType(), p.name
		switch {
		case p.isPointer():
			outside, inside, value = "cuda.Buffer", "uintptr", p.name+".Address()"
			buffers = append(buffers, p.name)
		case inside == "int32" || inside == "int64":
			outside, value = "int", inside+"("+p.name+")"
		}
		params = append(params, p.name+" "+outside)
		slots, slotValues = append(slots, p.name+" "+inside), append(slotValues, value)
		args = append(args, "unsafe.Pointer(&args."+p.name+")")
	}
	setup = fmt.Sprintf("args := &struct {\n%s\n}{%s}", strings.Join(slots, "\n"), strings.Join(slotValues, ", "))
	fmt.Fprintf(b, "var %sKernel = cuda.Kernel{PTX: &%sPTX, Name: %[1]q, Threads: %[3]d, Params: %[4]q}\n\n", k.name, file, k.threads, kinds)
	fmt.Fprintf(b, "// %s launches %s of %s.cu in blocks of %d threads.\n", exported(k.name), k.name, file, k.threads)
	fmt.Fprintf(b, "func %s(%s) {\n%s\n", exported(k.name), strings.Join(params, ", "), setup)
	fmt.Fprintf(b, "stream.Launch(&%sKernel, [3]int{%s}, grid, %s, []unsafe.Pointer{%s}, %s)\n}\n\n",
		k.name, strings.Join(values, ", "), shared, strings.Join(args, ", "), strings.Join(buffers, ", "))
}
