// Package zmtp is the listening side of ZeroMQ's wire protocol (ZMTP 3.0, NULL or CURVE), as far as a Jupyter kernel needs it.
//
// It stands in for github.com/go-zeromq/zmq4, whose sockets lose messages on closing, let one silent or stalled peer
// hold up the others, and allocate whatever size a frame declares. The tests use that module as their client.
package zmtp

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// A Kind is a ZeroMQ socket type.
type Kind string

// The kinds of socket.
const (
	Router    Kind = "ROUTER" // receives from all peers, and sends to one by its identity
	Publisher Kind = "PUB"    // sends to all peers that have subscribed, which filter by topic themselves
	Echo      Kind = "REP"    // returns each message to its sender
)

const (
	handshakeTimeout = 30 * time.Second
	linger           = time.Second // how long Close waits for a peer to take what is queued
	inboxLength      = 1024
)

// A Message is what one peer sent. On a Publisher it is a subscription, and its one frame is the topic.
type Message struct {
	From   string // the peer's identity
	Frames [][]byte
}

// A Socket accepts any number of peers. Its methods are safe for concurrent use.
type Socket struct {
	kind     Kind
	key      *Key
	listener net.Listener
	inbox    chan Message
	closed   chan struct{}

	mu        sync.Mutex
	peers     map[*peer]bool   // every connection; nil once closed
	addressed map[string]*peer // by identity; on a Publisher, only those that have subscribed
}

// Listen binds a socket to a "tcp" or "unix" address. It takes the place of a socket file that nobody listens on.
// With a key, it takes only encrypted connections.
func Listen(kind Kind, network, address string, key *Key) (*Socket, error) {
	listener, err := net.Listen(network, address)
	if network == "unix" && errors.Is(err, syscall.EADDRINUSE) && stale(address) && os.Remove(address) == nil {
		listener, err = net.Listen(network, address)
	}
	if err != nil {
		return nil, fmt.Errorf("zmtp: %w", err)
	}
	s := &Socket{
		kind: kind, key: key, listener: listener, inbox: make(chan Message, inboxLength), closed: make(chan struct{}),
		peers: map[*peer]bool{}, addressed: map[string]*peer{},
	}
	go s.accept()
	return s, nil
}

func stale(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// Addr returns the address that the socket listens on.
func (s *Socket) Addr() net.Addr { return s.listener.Addr() }

// Inbox returns the messages received, each peer's in order. It is never closed.
func (s *Socket) Inbox() <-chan Message { return s.inbox }

// Send queues a message for one peer, and reports whether that peer is connected. It never blocks.
func (s *Socket) Send(to string, frames [][]byte) bool {
	encoded := encodeMessage(frames)
	s.mu.Lock()
	defer s.mu.Unlock()
	p, ok := s.addressed[to]
	if ok {
		p.send(encoded)
	}
	return ok
}

// Broadcast queues a message for every peer, in the same order for all. It never blocks.
func (s *Socket) Broadcast(frames [][]byte) {
	encoded := encodeMessage(frames)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.addressed {
		p.send(encoded)
	}
}

// Close sends what is queued, waiting at most a second for peers that do not read, and closes the socket.
func (s *Socket) Close() {
	s.mu.Lock()
	peers := s.peers
	s.peers = nil
	s.mu.Unlock()
	if peers == nil {
		return
	}
	s.listener.Close()
	close(s.closed)
	for p := range peers {
		p.close(linger)
	}
	for p := range peers {
		<-p.flushed
	}
}

func (s *Socket) accept() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, which a cell can cause and undo
			time.Sleep(100 * time.Millisecond)
		default:
			go s.serve(newPeer(conn))
		}
	}
}

// serve reads from a peer until it leaves or breaks the protocol.
func (s *Socket) serve(p *peer) {
	defer p.close(linger)
	s.mu.Lock()
	open := s.peers != nil
	if open {
		s.peers[p] = true
	}
	s.mu.Unlock()
	if !open {
		return
	}
	identity, r, err := s.handshake(p)
	defer s.forget(p, identity)
	if err != nil {
		return
	}
	if s.kind == Router {
		s.address(p, identity)
	}
	for {
		frames, err := readMessage(r, func(name string, data []byte) { s.command(p, identity, name, data) })
		switch {
		case err != nil:
			return
		case s.kind == Echo:
			p.send(encodeMessage(frames))
		case s.kind == Router:
			s.deliver(Message{identity, frames})
		case len(frames[0]) > 0 && frames[0][0] == 1: // how ZMTP 3.0 subscribes
			s.command(p, identity, "SUBSCRIBE", frames[0][1:])
		}
	}
}

// handshake returns the peer's identity, and the reader of its plain frames.
func (s *Socket) handshake(p *peer) (identity string, r *bufio.Reader, err error) {
	_ = p.conn.SetReadDeadline(time.Now().Add(handshakeTimeout)) // if this fails, so does the read
	r, own := bufio.NewReader(p.conn), &greeting
	if s.key != nil {
		own = &curveGreeting
	}
	p.send(own[:])
	if err := readGreeting(r, own); err != nil {
		return "", nil, err
	}
	if s.key == nil {
		p.send(encodeReady(s.kind))
		identity, err = readReady(r)
	} else {
		identity, r, err = s.secure(p, r)
	}
	if err != nil {
		return "", nil, err
	}
	if identity == "" || s.kind != Router {
		identity = "\x00" + rand.Text()
	}
	return identity, r, p.conn.SetReadDeadline(time.Time{})
}

func (s *Socket) secure(p *peer, sealed *bufio.Reader) (identity string, plain *bufio.Reader, err error) {
	c, theirs, err := s.key.handshake(sealed, p.send)
	if err != nil {
		return "", nil, err
	}
	p.send(appendFrame(nil, flagCommand, c.seal("READY", "CurveZMQREADY---", properties(s.kind))))
	p.mu.Lock()
	p.cipher = c
	p.mu.Unlock()
	identity, err = identityIn(theirs)
	return identity, bufio.NewReader(&opener{cipher: c, from: sealed}), err
}

func (s *Socket) command(p *peer, identity, name string, data []byte) {
	switch {
	case name == "PING" && len(data) >= 2:
		p.send(encodeCommand("PONG", data[2:])) // after the time to live comes the context to return
	case name == "SUBSCRIBE" && s.kind == Publisher:
		s.address(p, identity)
		s.deliver(Message{identity, [][]byte{data}})
	}
}

func (s *Socket) deliver(m Message) {
	select {
	case s.inbox <- m:
	case <-s.closed:
	}
}

// address gives an identity to its newest holder: a reloaded page returns before its old connection is seen to end.
func (s *Socket) address(p *peer, identity string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addressed[identity] = p
}

func (s *Socket) forget(p *peer, identity string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p)
	if s.addressed[identity] == p {
		delete(s.addressed, identity)
	}
}
