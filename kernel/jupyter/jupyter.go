// Package jupyter serves a session to Jupyter's front ends, and registers the kernel with them.
package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"sync"

	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/shell"
	"github.com/gopherscope/gopherscope/kernel/internal/wire"
	"github.com/gopherscope/gopherscope/kernel/internal/zmtp"
)

// connection is the file in which Jupyter tells a kernel where to listen.
type connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	Shell           int    `json:"shell_port"`
	Control         int    `json:"control_port"`
	Stdin           int    `json:"stdin_port"`
	IOPub           int    `json:"iopub_port"`
	Heartbeat       int    `json:"hb_port"`
	CurvePublic     string `json:"curve_publickey"`
	CurveSecret     string `json:"curve_secretkey"`

	curve *zmtp.Key // nil without encryption
}

func readConnection(path string) (c connection, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s is not a connection file: %w", path, err)
	}
	if c.IP == "" || min(c.Shell, c.Control, c.Stdin, c.IOPub, c.Heartbeat) <= 0 {
		return c, fmt.Errorf("%s is not a connection file: it lacks the address or one of the five ports", path)
	}
	if c.CurvePublic != "" || c.CurveSecret != "" {
		if c.curve, err = zmtp.ParseKey(c.CurveSecret); err != nil {
			return c, fmt.Errorf("%s asks for encryption: %w", path, err)
		}
	}
	return c, nil
}

func (c connection) listen(kind zmtp.Kind, port int) (*zmtp.Socket, error) {
	switch c.Transport {
	case "tcp", "":
		host := c.IP
		if host == "*" {
			host = ""
		}
		return zmtp.Listen(kind, "tcp", net.JoinHostPort(host, strconv.Itoa(port)), c.curve)
	case "ipc":
		return zmtp.Listen(kind, "unix", c.IP+"-"+strconv.Itoa(port), c.curve)
	default:
		return nil, fmt.Errorf("transport %q is not supported; use tcp or ipc", c.Transport)
	}
}

// A server is a running kernel.
type server struct {
	shell *shell.Shell
	host  *host
	codec *wire.Codec
	log   *log.Logger
	stop  context.CancelFunc

	shellSocket, control, stdin, iopub, heartbeat *zmtp.Socket

	// Only the goroutine that serves the shell socket uses these.
	count   int
	history []historyEntry
	skipped []request // queued behind a cell that failed

	mu         sync.Mutex
	cancelCell context.CancelFunc // of the latest cell
}

// Serve runs a kernel on the sockets that connectionFile names, until a front end shuts it down or ctx ends.
// Each value from interrupts stops the running cell. Serve takes over the process's standard streams while it runs.
func Serve(ctx context.Context, connectionFile string, options kernel.Options, interrupts <-chan os.Signal) error {
	c, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	s := &server{cancelCell: func() {}}
	if s.codec, err = wire.New(c.Key, c.SignatureScheme); err != nil {
		return err
	}
	for _, channel := range []struct {
		socket **zmtp.Socket
		kind   zmtp.Kind
		port   int
	}{
		{&s.iopub, zmtp.Publisher, c.IOPub},
		{&s.heartbeat, zmtp.Echo, c.Heartbeat},
		{&s.stdin, zmtp.Router, c.Stdin},
		{&s.control, zmtp.Router, c.Control},
		{&s.shellSocket, zmtp.Router, c.Shell},
	} {
		if *channel.socket, err = c.listen(channel.kind, channel.port); err != nil {
			return err
		}
		defer (*channel.socket).Close()
	}
	ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	s.host = &host{server: s, life: ctx, working: map[*context.CancelFunc]chan struct{}{}}
	releaseAll := func() { s.host.release(func(int, kept) bool { return true }) }
	if s.shell, err = shell.New(shell.Options{Options: options, OnReset: releaseAll}); err != nil {
		return err
	}
	defer s.shell.Close()
	_, stderr := s.shell.Terminal()
	s.log = log.New(stderr, "gopherscope: ", 0)

	defer comm.SetHost(s.host)()
	var cells sync.WaitGroup
	cells.Go(func() { s.serveShell(ctx) })
	s.serveControl(ctx, interrupts)
	cells.Wait()
	s.host.wait()
	return nil
}

// serveControl answers what must not wait for a cell.
func (s *server) serveControl(ctx context.Context, interrupts <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-interrupts:
			s.interrupt()
		case m := <-s.iopub.Inbox():
			s.send(s.iopub, m.From, m.Frames, nil, "iopub_welcome", content{"subscription": string(m.Frames[0])})
		case m := <-s.control.Inbox():
			if r, ok := s.decode(s.control, m); ok {
				s.handle(r, s.answerControl)
			}
		}
	}
}

// serveShell answers requests in order.
func (s *server) serveShell(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-s.shellSocket.Inbox():
			if r, ok := s.decode(s.shellSocket, m); ok {
				s.handle(r, func(r request) (content, error) { return s.answerShell(ctx, r) })
			}
		}
		for _, r := range s.skipped {
			s.handle(r, func(r request) (content, error) {
				if r.Type == "execute_request" {
					return content{"status": "aborted", "execution_count": s.count}, nil
				}
				return s.answerShell(ctx, r)
			})
		}
		s.skipped = nil
	}
}

func (s *server) interrupt() {
	s.host.cancelWork()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancelCell()
}
