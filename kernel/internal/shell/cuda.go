package shell

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/cuda/cudac"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/kernel"
)

// cuda compiles the rest of a cell as CUDA C++, and declares a Go function for each of its kernels.
func (c cell) cuda(s step) error {
	d, err := gpu.Open("cuda")
	if err != nil {
		return fmt.Errorf("%%%%cuda needs a GPU, where gpu.Map and gpu.Stencil also run on the CPU: %w", err)
	}
	source := s.code()
	kernels, err := cudac.Compile((*core.Device)(d).Stream(), source)
	if faults := cudac.Faults(nil); errors.As(err, &faults) {
		return c.cudaError(faults, strings.Split(source, "\n"))
	} else if err != nil {
		return err
	}
	var code strings.Builder
	var headings []string
	for _, k := range kernels {
		heading, body := wrapper(k, source)
		headings = append(headings, heading)
		fmt.Fprintf(&code, "// %s runs the CUDA kernel of cell %d.\n%s { %s }\n", k.Name, c.number, heading, body)
	}
	if _, err = c.session.Execute(c.ctx, kernel.Cell{Code: code.String(), Number: c.number, Hidden: true}); err == nil {
		c.printf("%s\n", strings.Join(headings, "\n"))
	}
	return err
}

// wrapper returns the Go function for a kernel.
func wrapper(k *cudac.Kernel, source string) (heading, body string) {
	params, names, taken := []string{"launch gpu.Launch"}, []string{"launch"}, []string{"gpu", "written"}
	var results, values []string
	for _, p := range k.Params {
		name, goType := p.Name, "int"
		for token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains(append(taken, names...), name) {
			name += "_"
		}
		switch {
		case p.Pointer:
			goType = "*gpu.Array"
		case p.Bool:
			goType = "bool"
		case gpu.DType(p.Type) >= gpu.Float32:
			goType = "float64"
		}
		params, names = append(params, name+" "+goType), append(names, name)
		if p.Written {
			results, values = append(results, goType), append(values, fmt.Sprintf("written[%d]", len(values)))
		}
	}
	returned := strings.Join(results, ", ")
	if len(results) > 1 {
		returned = "(" + returned + ")"
	}
	return strings.TrimSpace(fmt.Sprintf("func %s(%s) %s", k.Name, strings.Join(params, ", "), returned)),
		fmt.Sprintf("written := gpu.Compile(%q, %q).Run(%s); return %s", source, k.Name, strings.Join(names, ", "), strings.Join(values, ", "))
}

func (c cell) cudaError(faults cudac.Faults, lines []string) error {
	const mostShown = 10
	e := &kernel.Error{Name: "compile error", Message: faults[0].Message}
	for i, fault := range faults[:min(len(faults), mostShown)] {
		if fault.Line < 1 || fault.Line > len(lines) {
			continue
		}
		head := fmt.Sprintf("cell %d, line %d", c.number, fault.Line)
		if i > 0 {
			head += ": " + fault.Message
		}
		e.Traceback = append(e.Traceback, head, "    "+strings.TrimSpace(lines[fault.Line-1]))
	}
	return e
}
