package shell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel"
)

// ParametersHeading starts a cell of assignments in Python's syntax, which is what "papermill -l python" injects.
const ParametersHeading = "# Parameters"

func isParameters(code string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(code), "\n")
	return strings.TrimSpace(first) == ParametersHeading
}

// A literal is a Python value.
type literal struct {
	kind  byte      // '"' for a string, '[' for a list, '{' for a dictionary, 0 for a number or a boolean
	text  string    // of a string, a number or a boolean
	items []literal // of a list; of a dictionary, keys and values in turn
}

// setParameters converts each value of a parameters cell to its variable's declared type.
func (c cell) setParameters(code string) error {
	p := pythonParser{rest: code}
	for p.skip(); p.rest != ""; p.skip() {
		name := p.take(pythonName)
		if name == "" || !p.accept("=") {
			return fmt.Errorf("parameters: want name = value, have %.40q", name+p.rest)
		}
		value, err := p.value(0)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", name, err)
		}
		if err := c.setParameter(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (c cell) setParameter(name string, value literal) error {
	composite := func(l literal) bool { return l.kind == '[' || l.kind == '{' }
	if !composite(value) {
		return c.session.Set(name, value.text)
	}
	if value.kind == '[' && !slices.ContainsFunc(value.items, composite) {
		texts := make([]string, len(value.items))
		for i, item := range value.items {
			texts[i] = item.text
		}
		return c.session.SetList(name, texts)
	}
	variables := c.session.Variables()
	i := slices.IndexFunc(variables, func(v kernel.Variable) bool { return v.Name == name })
	if i < 0 {
		return c.session.Set(name, "") // for its account of an unknown name
	}
	_, _, err := c.execute(name+" = "+variables[i].Type+value.inGo(), false)
	return err
}

// inGo returns the literal as an element of a Go composite literal.
func (l literal) inGo() string {
	switch l.kind {
	case 0:
		return strings.ToLower(l.text)
	case '"':
		return strconv.Quote(l.text)
	}
	text := "{"
	for i, item := range l.items {
		if text += item.inGo(); l.kind == '{' && i%2 == 0 {
			text += ": "
		} else {
			text += ", "
		}
	}
	return text + "}"
}

var (
	pythonSpace  = regexp.MustCompile(`^(\s|#.*)*`)
	pythonName   = regexp.MustCompile(`^[\pL_][\pL\d_]*`)
	pythonAtom   = regexp.MustCompile(`^(True\b|False\b|[-+]?\.?\d([eE][-+]|[\w.])*)`)
	pythonString = regexp.MustCompile(`^("(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')`)
)

// A pythonParser reads the literals that papermill writes, with or without black's formatting.
type pythonParser struct{ rest string }

func (p *pythonParser) skip() { p.rest = p.rest[len(pythonSpace.FindString(p.rest)):] }

func (p *pythonParser) take(pattern *regexp.Regexp) string {
	p.skip()
	match := pattern.FindString(p.rest)
	p.rest = p.rest[len(match):]
	return match
}

func (p *pythonParser) accept(text string) (ok bool) {
	p.skip()
	p.rest, ok = strings.CutPrefix(p.rest, text)
	return ok
}

func (p *pythonParser) value(depth int) (literal, error) {
	const maxDepth = 32
	if atom := p.take(pythonAtom); atom != "" {
		return literal{text: atom}, nil
	}
	if quoted := p.take(pythonString); quoted != "" {
		text, err := unescape(quoted)
		return literal{kind: '"', text: text}, err
	}
	switch {
	case depth > maxDepth:
		return literal{}, errors.New("the value is nested too deeply")
	case p.accept("None"):
		return literal{}, errors.New("a Go variable cannot be None; leave the parameter out to keep its default")
	case p.accept("["):
		return p.items('[', "]", depth)
	case p.accept("{"):
		return p.items('{', "}", depth)
	case p.accept("float("), p.accept("("): // float('nan'), or a value that black has wrapped
		inner, err := p.items('[', ")", depth)
		if err == nil && len(inner.items) == 1 {
			return inner.items[0], nil
		}
		return inner, err
	}
	line, _, _ := strings.Cut(p.rest, "\n")
	return literal{}, fmt.Errorf("cannot read %.40q as a value", line)
}

func (p *pythonParser) items(kind byte, closing string, depth int) (literal, error) {
	l := literal{kind: kind}
	for !p.accept(closing) {
		item, err := p.value(depth + 1)
		if err != nil {
			return l, err
		}
		l.items = append(l.items, item)
		if kind == '{' && len(l.items)%2 == 1 {
			if !p.accept(":") {
				return l, errors.New("a key has no value")
			}
		} else if !p.accept(",") && !strings.HasPrefix(p.rest, closing) {
			return l, fmt.Errorf("a %s is missing", closing)
		}
	}
	return l, nil
}

// unescape reads a quoted Python string. Its escapes are Go's, except that \xb5 is a character and not a byte.
func unescape(quoted string) (string, error) {
	var text strings.Builder
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		if strings.HasPrefix(rest, `\'`) || strings.HasPrefix(rest, `\"`) {
			rest = rest[1:]
		}
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			return "", fmt.Errorf("cannot read the escape %.6q", rest)
		}
		text.WriteRune(r)
		rest = tail
	}
	return text.String(), nil
}
