// Package mathml turns the TeX of everyday formulas into MathML, which browsers draw with no script and no network.
package mathml

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxDepth = 100

// Convert returns a math element for tex, on a line of its own if block is set.
// It fails for a command that it does not know, so that the caller can show the source instead of a wrong formula.
//
// The page's style must give the classes rm, bf, bi, it, sf and tt their faces, and align the tables aligned and cases.
func Convert(tex string, block bool) (string, error) {
	p := parser{rest: tex}
	body := p.table("")
	if p.err == nil && p.rest != "" {
		p.fail("unexpected %s", p.peek())
	}
	if block {
		return `<math display="block">` + body + "</math>", p.err
	}
	return "<math>" + body + "</math>", p.err
}

type parser struct {
	rest  string
	font  string
	depth int
	err   error
}

func (p *parser) fail(format string, args ...any) string {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
	return ""
}

var (
	tokenPattern = regexp.MustCompile(`(?s)^(\\[a-zA-Z]+|\\.|.)`)
	digits       = regexp.MustCompile(`^\d*(\.\d+)?`)
)

func (p *parser) peek() string {
	p.rest = strings.TrimSpace(p.rest)
	return tokenPattern.FindString(p.rest)
}

func (p *parser) next() string {
	token := p.peek()
	p.rest = p.rest[len(token):]
	return token
}

func (p *parser) accept(token string) bool {
	ok := p.peek() == token
	if ok {
		p.next()
	}
	return ok
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail("%s is missing", token)
	}
}

// verbatim returns the text between the braces that come next.
func (p *parser) verbatim() string {
	p.expect("{")
	text, rest, ok := strings.Cut(p.rest, "}")
	if p.rest = rest; !ok || strings.ContainsAny(text, "{$") {
		p.err = errors.Join(p.err, errors.New("text holds a formula or a brace"))
	}
	return text
}

func tag(name string, children ...string) string {
	element, _, _ := strings.Cut(name, " ")
	return "<" + name + ">" + strings.Join(children, "") + "</" + element + ">"
}

func leaf(name, text string) string { return tag(name, html.EscapeString(text)) }

// table reads cells parted by & and \\. A single cell is returned as it is.
func (p *parser) table(class string) string {
	var rows []string
	for {
		cells := []string{p.row("")}
		for p.accept("&") {
			cells = append(cells, p.row(""))
		}
		more := p.accept(`\\`)
		if !more && len(rows) == 0 && len(cells) == 1 {
			return cells[0]
		}
		rows = append(rows, tag("mtr", "<mtd>"+strings.Join(cells, "</mtd><mtd>")+"</mtd>"))
		if !more || p.peek() == `\end` {
			return tag(`mtable class="`+class+`"`, rows...)
		}
	}
}

// row reads items up to the end of their group, or up to stop.
func (p *parser) row(stop string) string {
	var items []string
	for !slices.Contains([]string{"", stop, "}", "&", `\\`, `\right`, `\end`}, p.peek()) {
		items = append(items, p.scripted())
	}
	return tag("mrow", items...)
}

// scripted reads an item with its subscript, superscript and primes.
func (p *parser) scripted() string {
	first := p.peek()
	base := "<mrow></mrow>"
	switch number := digits.FindString(p.rest); {
	case number != "":
		base, p.rest = leaf("mn", number), p.rest[len(number):]
	case first != "^" && first != "_":
		base = p.item()
	}
	name, isCommand := strings.CutPrefix(first, `\`)
	var below, above, after string
	for {
		switch {
		case p.accept("_"):
			below += p.item()
		case p.accept("^"):
			above += p.item()
		case p.accept("'"):
			above += leaf("mo", "′")
		case p.accept(`\limits`), p.accept(`\nolimits`):
		default:
			if isCommand && (slices.Contains(functions, name) || name == "operatorname") && p.peek() != "(" {
				after = `<mspace width="0.17em"></mspace>`
			}
			stacked := isCommand && (sums[name] != "" || strings.HasSuffix(name, "brace"))
			return scripts(base, below, above, stacked) + after
		}
	}
}

func scripts(base, below, above string, stacked bool) string {
	under, over, both := "msub", "msup", "msubsup"
	if stacked {
		under, over, both = "munder", "mover", "munderover"
	}
	switch {
	case below != "" && above != "":
		return tag(both, base, tag("mrow", below), tag("mrow", above))
	case below != "":
		return tag(under, base, tag("mrow", below))
	case above != "":
		return tag(over, base, tag("mrow", above))
	}
	return base
}

// item reads one character, command or group, and returns one element.
func (p *parser) item() string {
	if p.depth++; p.depth > maxDepth {
		return p.fail("the formula is nested too deeply")
	}
	defer func() { p.depth-- }()
	token := p.next()
	if name, isCommand := strings.CutPrefix(token, `\`); isCommand {
		return p.command(name)
	}
	switch {
	case token == "" || token == "}":
		return p.fail("an argument is missing")
	case token == "{":
		defer p.expect("}")
		return p.row("")
	case token == "~":
		return p.command(" ")
	case token == "/":
		return leaf(`mo stretchy="false" lspace="0" rspace="0"`, token)
	case strings.ContainsAny(token, "()[]|"):
		return fence(token, false)
	case unicode.IsDigit([]rune(token)[0]):
		return leaf("mn", token)
	case unicode.IsLetter([]rune(token)[0]):
		return p.letter(token)
	}
	return leaf("mo", strings.NewReplacer("-", "−", "*", "∗").Replace(token))
}

func fence(symbol string, stretchy bool) string {
	return leaf(fmt.Sprintf(`mo stretchy="%t" lspace="0" rspace="0"`, stretchy), symbol)
}

func (p *parser) letter(letter string) string {
	start, special := alphabets[p.font]
	switch {
	case p.font == "":
		return leaf("mi", letter)
	case gaps[p.font+letter] != "":
		letter = gaps[p.font+letter]
	case special && letter >= "A" && letter <= "Z":
		letter = string(start + rune(letter[0]-'A'))
	}
	return leaf(`mi mathvariant="normal" class="`+p.font+`"`, letter)
}

func (p *parser) command(name string) string {
	switch {
	case letters[name] != "":
		return p.letter(letters[name])
	case uprights[name] != "":
		return leaf(`mi mathvariant="normal"`, uprights[name])
	case operators[name] != "":
		return leaf(`mo stretchy="false"`, operators[name])
	case integrals[name] != "":
		return leaf("mo", integrals[name])
	case sums[name] != "":
		return leaf(`mo movablelimits="true" lspace="0.17em" rspace="0.17em"`, sums[name])
	case slices.Contains(functions, name):
		return leaf(`mo lspace="0.17em" rspace="0"`, name)
	case fences[name] != "":
		return fence(fences[name], false)
	case accents[name] != "":
		return tag(`mover accent="true"`, p.item(), leaf(`mo stretchy="false"`, accents[name]))
	case wideAccents[name] != "":
		return tag(`mover accent="true"`, p.item(), leaf(`mo stretchy="true"`, wideAccents[name]))
	case underlines[name] != "":
		return tag(`munder accentunder="true"`, p.item(), leaf(`mo stretchy="true"`, underlines[name]))
	case spaces[name] != "":
		return tag(`mspace width="` + spaces[name] + `"`)
	case slices.Contains(ignored, name):
		return tag("mrow")
	case fonts[name] != "":
		defer func(outer string) { p.font = outer }(p.font)
		p.font = fonts[name]
		return p.item()
	}
	return p.structure(name)
}

var textEscapes = strings.NewReplacer(" ", "\u00a0", "~", "\u00a0", `\,`, "\u2009", `\%`, "%", `\_`, "_", `\&`, "&")

// structure reads the commands that arrange their arguments.
func (p *parser) structure(name string) string {
	switch name {
	case "frac", "dfrac":
		return tag("mfrac", p.item(), p.item())
	case "tfrac":
		return tag(`mfrac displaystyle="false"`, p.item(), p.item())
	case "binom":
		return tag("mrow", fence("(", true), tag(`mfrac linethickness="0"`, p.item(), p.item()), fence(")", true))
	case "sqrt":
		if !p.accept("[") {
			return tag("msqrt", p.item())
		}
		index := p.row("]")
		p.expect("]")
		return tag("mroot", p.item(), index)
	case "overset", "stackrel":
		above := p.item()
		return tag("mover", p.item(), above)
	case "underset":
		below := p.item()
		return tag("munder", p.item(), below)
	case "text", "textrm", "mbox":
		return leaf("mtext", textEscapes.Replace(p.verbatim()))
	case "textbf", "textit", "texttt":
		return leaf(`mtext class="`+name[4:]+`"`, textEscapes.Replace(p.verbatim()))
	case "operatorname":
		p.accept("*")
		return leaf(`mo lspace="0.17em" rspace="0"`, textEscapes.Replace(p.verbatim()))
	case "tag":
		return leaf("mtext", "\u2003\u2003("+p.verbatim()+")")
	case "label":
		p.verbatim()
		return tag("mrow")
	case "left":
		opening, body := p.delimiter(), p.row("")
		p.expect(`\right`)
		return tag("mrow", opening, body, p.delimiter())
	case "begin":
		return p.environment(p.verbatim())
	}
	return p.fail(`\%s is not known`, name)
}

func (p *parser) delimiter() string {
	token := p.next()
	switch name, isCommand := strings.CutPrefix(token, `\`); {
	case token == ".":
		return ""
	case isCommand && fences[name] != "":
		return fence(fences[name], true)
	case !isCommand && strings.ContainsAny(token, "()[]|/"):
		return fence(token, true)
	}
	return p.fail("%s is not a bracket", token)
}

func (p *parser) environment(name string) string {
	class := ""
	switch kind := strings.TrimSuffix(name, "*"); kind {
	case "align", "aligned", "split", "eqnarray":
		class = "aligned"
	case "cases":
		class = kind
	case "array":
		p.verbatim() // the columns' alignment
	case "equation", "gather", "gathered", "matrix":
	default:
		if _, known := matrices[name]; !known {
			return p.fail("environment %s is not known", name)
		}
	}
	body := p.table(class)
	if p.expect(`\end`); p.verbatim() != name {
		return p.fail("environment %s is not ended", name)
	}
	if sides, ok := matrices[name]; ok {
		return tag("mrow", fence(sides[0], true), body, fence(sides[1], true))
	}
	return body
}
