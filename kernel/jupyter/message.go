package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/wire"
	"github.com/gopherscope/gopherscope/kernel/internal/zmtp"
)

// content is the body of a message.
type content = map[string]any

// A request is a message, with the way back to its sender.
type request struct {
	wire.Request
	socket *zmtp.Socket
	from   string
}

// errUnknown is the answer to a request that gets no reply.
var errUnknown = errors.New("its type is unknown on this channel")

func (s *server) decode(socket *zmtp.Socket, m zmtp.Message) (request, bool) {
	r, err := s.codec.Decode(m.Frames)
	if err != nil {
		s.log.Printf("dropped a message: %v", err)
	}
	return request{r, socket, m.From}, err == nil
}

// handle replies to r with what answer returns, between the statuses busy and idle. A nil content is no reply.
func (s *server) handle(r request, answer func(request) (content, error)) {
	s.publish(r, "status", content{"execution_state": "busy"})
	defer s.publish(r, "status", content{"execution_state": "idle"})

	reply, err := func() (_ content, err error) {
		defer func() {
			if p := recover(); p != nil { // a fault in one answer must not cost the user's variables
				err = fmt.Errorf("internal error: %v", p)
			}
		}()
		return answer(r)
	}()
	name, isRequest := strings.CutSuffix(r.Type, "_request")
	if err != nil {
		s.log.Printf("dropped %.40q: %v", r.Type, err)
		if !isRequest || errors.Is(err, errUnknown) {
			return
		}
		reply = content{"status": "error", "ename": "bad request", "evalue": err.Error(), "traceback": []string{err.Error()}}
	}
	if reply == nil {
		return
	}
	if reply["status"] == nil {
		reply["status"] = "ok"
	}
	s.send(r.socket, r.from, r.Route, r.Header, name+"_reply", reply)
}

// send sends a message to one peer, and reports whether it is connected.
func (s *server) send(socket *zmtp.Socket, to string, route [][]byte, parent json.RawMessage, messageType string, c content) bool {
	frames, err := s.codec.Encode(route, parent, messageType, c)
	if err != nil {
		s.log.Printf("cannot send %s: %v", messageType, err)
	}
	return err == nil && socket.Send(to, frames)
}

// publish tells every front end of something that parent caused.
func (s *server) publish(parent request, messageType string, c content) {
	s.broadcast(parent, messageType, c, nil, nil)
}

func (s *server) broadcast(parent request, messageType string, c, metadata content, buffers [][]byte) {
	frames, err := s.codec.EncodeWith([][]byte{[]byte(messageType)}, parent.Header, messageType, c, metadata, buffers)
	if err != nil {
		s.log.Printf("cannot send %s: %v", messageType, err)
		return
	}
	s.iopub.Broadcast(frames)
}
