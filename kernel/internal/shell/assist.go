package shell

import (
	"go/scanner"
	"go/token"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel"
)

const maxPaths = 1000

var (
	magicStart  = regexp.MustCompile(`^\s*%%?\w*$`)
	magicName   = regexp.MustCompile(`^\s*%?(%\w+)\s*$`)
	goInMagic   = regexp.MustCompile(`(?m)^[ \t]*(%%?(time|timeit|explain|expand)\b|\?\??)`)
	otherMagic  = regexp.MustCompile(`(?m)^[ \t]*([%$]|!\S+ ).*`)
	pathInMagic = regexp.MustCompile(`^\s*(?:%(?:cd|save|load)\s+["']?(.*)|[!$].*\s["']?(\S*))$`)
)

// onlyGo blanks out what is not Go, keeping every offset.
func onlyGo(code string) string {
	spaces := func(s string) string { return strings.Repeat(" ", len(s)) }
	return otherMagic.ReplaceAllStringFunc(goInMagic.ReplaceAllStringFunc(code, spaces), spaces)
}

// Complete returns what can stand in place of code[start:cursor]: a Go name, a magic or a file's path.
func (s *Shell) Complete(code string, cursor int) (matches []kernel.Symbol, start int) {
	line := code[strings.LastIndexByte(code[:cursor], '\n')+1 : cursor]
	if magicStart.MatchString(line) {
		typed := line[strings.LastIndexByte(line, '%'):]
		for _, m := range magics {
			if strings.HasPrefix(m.name, typed) {
				matches = append(matches, kernel.Symbol{Name: m.name, Kind: "magic", Signature: m.usage()})
			}
		}
		return matches, cursor - len(typed)
	}
	if m := pathInMagic.FindStringSubmatch(line); m != nil {
		return completePath(m[1]+m[2], cursor, false)
	}
	code = onlyGo(code)
	if typed, quote, isImport := openString(code[:cursor]); quote != 0 && !isImport {
		return completePath(typed, cursor, quote == '"')
	}
	return s.session.Complete(code, cursor)
}

// openString returns the text and the quote of the string literal inside which code ends, if it does.
func openString(code string) (text string, quote byte, isImport bool) {
	var (
		scan  scanner.Scanner
		open  bool
		depth int
	)
	file := token.NewFileSet().AddFile("", -1, len(code))
	scan.Init(file, []byte(code), func(_ token.Position, message string) {
		open = strings.Contains(message, "string literal not terminated")
	}, 0)
	for {
		open = false
		switch position, tok, literal := scan.Scan(); tok {
		case token.EOF:
			return "", 0, false
		case token.IMPORT:
			isImport, depth = true, 0
		case token.LPAREN:
			depth++
		case token.RPAREN:
			depth--
		case token.SEMICOLON:
			isImport = isImport && depth > 0
		case token.STRING:
			if open && file.Offset(position)+len(literal) == len(code) {
				return literal[1:], literal[0], isImport
			}
		}
	}
}

// completePath completes the last element of a path that ends at cursor. With escaped, it is inside a Go string.
func completePath(typed string, cursor int, escaped bool) (matches []kernel.Symbol, start int) {
	dir, prefix := path.Split(typed)
	if unescaped, err := strconv.Unquote(`"` + dir + `"`); escaped && err == nil {
		dir = unescaped
	} else if !escaped {
		dir = expandHome(dir)
	}
	entries, _ := os.ReadDir(path.Clean(dir)) // a folder that cannot be read has no matches
	for _, entry := range entries {
		name := entry.Name()
		if escaped {
			quoted := strconv.Quote(name)
			name = quoted[1 : len(quoted)-1]
		}
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(path.Join(dir, entry.Name())); err == nil && info.IsDir() {
			name += "/"
		}
		if matches = append(matches, kernel.Symbol{Name: name, Kind: "path"}); len(matches) == maxPaths {
			break
		}
	}
	return matches, cursor - len(prefix)
}

// Describe returns the signature and documentation of the name at a byte offset of code.
func (s *Shell) Describe(code string, cursor int) (text string, found bool) {
	line, _, _ := strings.Cut(code[strings.LastIndexByte(code[:cursor], '\n')+1:], "\n")
	if name := magicName.FindStringSubmatch(line); name != nil {
		m, found := findMagic(name[1])
		return m.usage() + "\n\n" + m.summary, found
	}
	symbol, found := s.session.Describe(onlyGo(code), cursor)
	return strings.TrimSpace(symbol.Signature + "\n\n" + symbol.Doc), found
}

// Status returns whether code is "complete", "incomplete" or "invalid", as a console asks before it runs a line.
func (s *Shell) Status(code string) string {
	if isParameters(code) {
		return "complete"
	}
	for _, step := range s.split(code) {
		if step.magic != "" && !strings.HasPrefix(step.magic, "%time") {
			continue
		}
		if kernel.Unfinished(step.text) || blank(step.text) {
			return "incomplete"
		}
		if _, err := kernel.Parse(step.text); err != nil {
			return "invalid"
		}
	}
	return "complete"
}

// Declared returns the variables that a cell declares at its top level.
func (s *Shell) Declared(code string) (variables []string, err error) {
	for _, step := range s.split(code) {
		if step.magic == "" {
			names, err := kernel.Parse(step.code())
			if err != nil {
				return nil, err
			}
			variables = append(variables, names...)
		}
	}
	return variables, nil
}
