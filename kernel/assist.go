package kernel

import "github.com/gopherscope/gopherscope/kernel/internal/source"

// A Symbol is a name that a cell can use.
type Symbol struct {
	Name      string
	Kind      string // "package", "const", "var", "func", "type", "field" or "method"
	Signature string // its declaration, such as "func Read(path string) (*Volume, error)"
	Doc       string
}

// Complete returns the names that can stand at byte offset cursor of code, in place of code[start:cursor].
// Those of the nearest scope come first. In a string or a comment there are none.
func (s *Session) Complete(code string, cursor int) (names []Symbol, start int) {
	s.state.Lock()
	defer s.state.Unlock()
	found, start := s.table.Complete(code, min(max(cursor, 0), len(code)))
	for _, symbol := range found {
		names = append(names, Symbol(symbol))
	}
	return names, start
}

// Describe returns the name at byte offset cursor of code, or else the function whose arguments are being written there.
func (s *Session) Describe(code string, cursor int) (Symbol, bool) {
	s.state.Lock()
	defer s.state.Unlock()
	symbol, ok := s.table.Describe(code, min(max(cursor, 0), len(code)))
	return Symbol(symbol), ok
}

// Expand returns a cell as plain Go, without running it: with its imports, and with calls for its raised errors and for
// its operators and indices on arrays. A non-nil error is an [*Error].
func (s *Session) Expand(code string) (string, error) {
	s.state.Lock()
	defer s.state.Unlock()
	plain, err := s.table.Expand(&source.Text{Name: "the cell", Code: code})
	if err != nil {
		return "", compileError(err)
	}
	return plain, nil
}
