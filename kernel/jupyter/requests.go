package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/kernel/internal/wire"
)

// answerControl answers the requests that are valid on both channels. It may run beside a cell.
func (s *server) answerControl(r request) (content, error) {
	switch r.Type {
	case "kernel_info_request":
		return s.info(), nil
	case "interrupt_request":
		s.interrupt()
		return content{}, nil
	case "shutdown_request":
		var c struct{ Restart bool }
		if err := json.Unmarshal(r.Content, &c); err != nil {
			return nil, err
		}
		s.stop() // Serve still waits for the reply to be sent
		s.publish(r, "shutdown_reply", content{"status": "ok", "restart": c.Restart})
		return content{"restart": c.Restart}, nil
	default:
		return nil, errUnknown
	}
}

func (s *server) answerShell(ctx context.Context, r request) (content, error) {
	switch r.Type {
	case "execute_request":
		return s.execute(ctx, r)
	case "complete_request":
		return withCursor(r, s.complete)
	case "inspect_request":
		return withCursor(r, s.inspect)
	case "is_complete_request":
		return withCursor(r, s.isComplete)
	case "history_request":
		return s.answerHistory(r)
	case "comm_info_request", "comm_open", "comm_msg", "comm_close":
		return s.host.answer(r)
	default:
		return s.answerControl(r)
	}
}

func (s *server) info() content {
	return content{
		"protocol_version":       wire.Version,
		"implementation":         Name,
		"implementation_version": kernel.Version(),
		"language_info":          ipynb.LanguageInfo(),
		"banner": fmt.Sprintf("gopherscope %s: Go for imaging research, on %s. %%help lists the magics.",
			kernel.Version(), s.shell.Session().Engine()),
		"help_links": []content{{"text": "Go language", "url": "https://go.dev/ref/spec"}, {"text": "Go library", "url": "https://pkg.go.dev/std"}},
		"debugger":   false,
	}
}

// withCursor calls answer with a request's code and cursor. The protocol counts characters, and answer gets bytes.
func withCursor(r request, answer func(code string, cursor int) content) (content, error) {
	var c struct {
		Code   string
		Cursor *int `json:"cursor_pos"`
	}
	if err := json.Unmarshal(r.Content, &c); err != nil {
		return nil, err
	}
	characters := 0
	for offset := range c.Code {
		if c.Cursor != nil && characters >= *c.Cursor {
			return answer(c.Code, offset), nil
		}
		characters++
	}
	return answer(c.Code, len(c.Code)), nil
}

// completionTypes spells out the kinds of symbol that Go abbreviates. JupyterLab shows them beside the matches.
var completionTypes = map[string]string{"func": "function", "var": "variable", "const": "constant"}

func (s *server) complete(code string, cursor int) content {
	symbols, from := s.shell.Complete(code, cursor)
	start, end := utf8.RuneCountInString(code[:from]), utf8.RuneCountInString(code[:cursor])
	matches, details := []string{}, []content{}
	for _, symbol := range symbols {
		kind, ok := completionTypes[symbol.Kind]
		if !ok {
			kind = symbol.Kind
		}
		matches = append(matches, symbol.Name)
		details = append(details, content{"text": symbol.Name, "type": kind, "signature": symbol.Signature, "start": start, "end": end})
	}
	return content{
		"matches": matches, "cursor_start": start, "cursor_end": end,
		"metadata": content{"_jupyter_types_experimental": details},
	}
}

func (s *server) inspect(code string, cursor int) content {
	data := content{}
	text, found := s.shell.Describe(code, cursor)
	if found {
		data["text/plain"] = text
	}
	return content{"found": found, "data": data, "metadata": content{}}
}

func (s *server) isComplete(code string, _ int) content {
	reply := content{"status": s.shell.Status(code)}
	if reply["status"] == "incomplete" {
		line := code[strings.LastIndexByte(code, '\n')+1:]
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if trimmed := strings.TrimSpace(line); strings.HasSuffix(trimmed, "{") || strings.HasSuffix(trimmed, "(") {
			indent += "\t"
		}
		reply["indent"] = indent
	}
	return reply
}
