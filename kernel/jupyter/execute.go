package jupyter

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/gopherscope/gopherscope/kernel/internal/capture"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/kernel/internal/shell"
)

const (
	// settle is how long a failed cell waits for more of the requests that "Run All" sent with it.
	// A cell can fail faster than a browser sends the next one.
	settle = 40 * time.Millisecond
	// stdinPatience is how long a front end has to connect its stdin socket, which may lag behind its shell socket.
	stdinPatience = 2 * time.Second
)

type executeRequest struct {
	Code            string
	Silent          bool
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	AllowStdin      bool              `json:"allow_stdin"`
	StopOnError     bool              `json:"stop_on_error"`
}

func (s *server) execute(ctx context.Context, r request) (content, error) {
	e := executeRequest{StoreHistory: true, StopOnError: true}
	if err := json.Unmarshal(r.Content, &e); err != nil {
		return nil, err
	}
	// The context is not cancelled when the cell ends, since goroutines that it started may hold it.
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	s.cancelCell = cancel
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.cancelCell = func() {}
	}()

	payload := []any{}
	if amended := s.host.begin(r, e.Code); amended != e.Code {
		e.Code, payload = amended, append(payload, content{"source": "set_next_input", "text": amended, "replace": true})
	}
	stopInput, err := capture.Input(ctx, func(ctx context.Context) (string, bool) {
		if !e.AllowStdin {
			return "", false
		}
		return s.ask(ctx, r)
	})
	if err != nil {
		s.log.Print(err) // the cell may well not read, and may be the one that frees descriptors
		stopInput = func() {}
	}
	defer stopInput()

	stored := e.StoreHistory && !e.Silent
	if stored {
		s.count++
	}
	if !e.Silent {
		s.publish(r, "execute_input", content{"code": e.Code, "execution_count": s.count})
	}
	var result *string
	failure := s.shell.Run(ctx, e.Code, s.count, shell.Listener{Paced: true, Output: func(o ipynb.Output) {
		if o.Type == ipynb.Result {
			text, _ := o.Form("text/plain")
			result = &text
		}
		if !e.Silent {
			s.publishOutput(r, o)
		}
	}})
	if stored {
		s.history = append(s.history, historyEntry{s.count, e.Code, result})
	}

	reply := content{"execution_count": s.count, "payload": payload, "user_expressions": content{}}
	if failure == nil {
		reply["user_expressions"] = s.evaluate(ctx, e.UserExpressions)
		return reply, nil
	}
	if e.StopOnError && !e.Silent {
		s.skipQueued()
	}
	o := shell.ErrorOutput(failure)
	if !e.Silent {
		s.publishOutput(r, o)
	}
	reply["status"] = "error"
	maps.Copy(reply, o.Fields())
	return reply, nil
}

func (s *server) publishOutput(parent request, o ipynb.Output) {
	fields := o.Fields()
	if o.ID != "" {
		fields["transient"] = content{"display_id": o.ID}
	} else if o.Type == ipynb.Display {
		fields["transient"] = content{}
	}
	s.publish(parent, o.Type, fields)
}

func (s *server) evaluate(ctx context.Context, expressions map[string]string) content {
	values := content{}
	for name, expression := range expressions {
		o := s.shell.Evaluate(ctx, expression, s.count)
		fields := o.Fields()
		if fields["status"] = "ok"; o.Type == ipynb.Error {
			fields["status"] = "error"
		}
		values[name] = fields
	}
	return values
}

// skipQueued sets aside the requests that were sent before their sender could know that the running cell has failed.
func (s *server) skipQueued() {
	for quiet := time.NewTimer(settle); ; {
		select {
		case <-quiet.C:
			if len(s.shellSocket.Inbox()) == 0 {
				return
			}
			quiet.Reset(0)
		case m := <-s.shellSocket.Inbox():
			if r, ok := s.decode(s.shellSocket, m); ok {
				if s.skipped = append(s.skipped, r); r.Type == "execute_request" {
					quiet.Reset(settle)
				}
			}
		}
	}
}

// ask gets a line of input from the front end that sent r.
func (s *server) ask(ctx context.Context, r request) (line string, ok bool) {
	for len(s.stdin.Inbox()) > 0 {
		<-s.stdin.Inbox() // a late answer to an earlier question
	}
	s.shell.Flush() // the prompt is what the cell has printed
	for start := time.Now(); !s.send(s.stdin, r.from, r.Route, r.Header, "input_request", content{"prompt": "", "password": false}); {
		if ctx.Err() != nil || time.Since(start) > stdinPatience {
			return "", false
		}
		time.Sleep(10 * time.Millisecond)
	}
	for {
		select {
		case <-ctx.Done():
			return "", false
		case m := <-s.stdin.Inbox():
			var reply struct{ Value string }
			if r, ok := s.decode(s.stdin, m); ok && r.Type == "input_reply" && json.Unmarshal(r.Content, &reply) == nil {
				return reply.Value, reply.Value != "\x04" // Control-D
			}
		}
	}
}
