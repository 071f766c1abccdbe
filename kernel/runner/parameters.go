package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/internal/jsontree"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/kernel/internal/shell"
)

// The tags of the cell that declares parameters and of the cell that sets them, as papermill has them.
const (
	declaringTag = "parameters"
	injectedTag  = "injected-parameters"
)

// parameters are the variables that a notebook's parameters cell declares.
type parameters struct {
	shell    *shell.Shell
	names    []string
	given    []Parameter
	injected *ipynb.Cell    // records the given values; nil if there are none
	values   map[string]any // as they stood when the work began
}

// injectParameters checks the names of the given parameters, and adds to the notebook a cell that sets them.
// That cell takes the place of an earlier run's, and makes the output notebook repeat this run.
func injectParameters(n *ipynb.Notebook, s *shell.Shell, given []Parameter) (*parameters, error) {
	p := &parameters{shell: s, given: given, values: map[string]any{}}
	if len(given) > 0 {
		n.Cells = slices.DeleteFunc(n.Cells, func(c *ipynb.Cell) bool { return c.HasTag(injectedTag) })
	}
	last, readable := -1, true
	for i, c := range n.Cells {
		if c.Type == ipynb.Code && c.HasTag(declaringTag) {
			names, err := s.Declared(c.Source)
			p.names, last = append(p.names, names...), i
			readable = readable && err == nil // if not, running the cell will say why
		}
	}
	if len(given) == 0 {
		return p, nil
	}
	source := shell.ParametersHeading
	for _, g := range given {
		switch {
		case last < 0:
			return nil, fmt.Errorf("unknown parameter %q: the notebook has no cell tagged %q", g.Name, declaringTag)
		case readable && !slices.Contains(p.names, g.Name):
			return nil, fmt.Errorf("unknown parameter %q; the notebook has: %s", g.Name, strings.Join(p.names, ", "))
		}
		source += "\n" + g.Name + " = " + asLiteral(g.Value)
	}
	p.injected = &ipynb.Cell{Type: ipynb.Code, Source: source, Metadata: map[string]any{"tags": []any{injectedTag}}}
	n.Cells = slices.Insert(n.Cells, last+1, p.injected)
	return p, nil
}

var number = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func asLiteral(text string) string {
	if number.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// pending reports whether c is one of the cells by whose end the given values are known to fit.
func (p *parameters) pending(c *ipynb.Cell) bool {
	return p.injected != nil && (c == p.injected || c.HasTag(declaringTag))
}

func (p *parameters) apply() error {
	for _, g := range p.given {
		if err := p.shell.Session().Set(g.Name, g.Value); err != nil {
			return err
		}
	}
	p.note(p.injected)
	return nil
}

// note takes the parameters' values, if c is a cell that sets them.
func (p *parameters) note(c *ipynb.Cell) {
	if !c.HasTag(declaringTag) && !c.HasTag(injectedTag) {
		return
	}
	for _, v := range p.shell.Session().Variables() {
		if !slices.Contains(p.names, v.Name) {
			continue
		}
		if tree, err := jsontree.From(v.Value); err == nil { // a function or a channel is no parameter
			p.values[v.Name] = tree
		}
	}
}
