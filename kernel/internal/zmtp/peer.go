package zmtp

import (
	"net"
	"sync"
	"time"
)

// A peer is cut off, and left to reconnect, once it has backlog bytes waiting and has read nothing for patience,
// or has maxBacklog waiting however fast it reads. Nothing else is ever dropped.
const (
	backlog    = 32 << 20
	maxBacklog = 1 << 30
	patience   = 3 * time.Second

	writeChunk = 256 << 10 // so that a slow reader of one large message is seen to progress
)

// A peer is one connection, with a queue of its own so that it can hold up nobody else.
type peer struct {
	conn    net.Conn
	wake    chan struct{}
	flushed chan struct{} // closed when the writer has ended

	mu       sync.Mutex
	queue    [][]byte
	waiting  int       // bytes queued or being written
	progress time.Time // when waiting last fell, or left zero
	closing  bool
	cipher   *cipher // seals what is sent, from the end of a CURVE handshake
}

func newPeer(conn net.Conn) *peer {
	p := &peer{conn: conn, wake: make(chan struct{}, 1), flushed: make(chan struct{})}
	go p.write()
	return p
}

// send queues encoded bytes, and never blocks.
func (p *peer) send(encoded []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closing:
	case p.waiting > maxBacklog, p.waiting > backlog && time.Since(p.progress) > patience:
		p.closing, p.queue = true, nil
		p.conn.Close()
	default:
		if p.cipher != nil {
			encoded = p.cipher.sealFrames(encoded)
		}
		if p.waiting == 0 {
			p.progress = time.Now()
		}
		p.queue, p.waiting = append(p.queue, encoded), p.waiting+len(encoded)
	}
	p.signal()
}

// close ends the connection once the queue is written, or after linger.
func (p *peer) close(linger time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closing = true
	_ = p.conn.SetWriteDeadline(time.Now().Add(linger)) // fails only if already closed
	p.signal()
}

func (p *peer) signal() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *peer) write() {
	defer close(p.flushed)
	defer p.conn.Close()
	for range p.wake {
		p.mu.Lock()
		batch, closing := p.queue, p.closing
		p.queue = nil
		p.mu.Unlock()
		for _, b := range batch {
			for len(b) > 0 {
				n, err := p.conn.Write(b[:min(len(b), writeChunk)])
				if err != nil {
					return
				}
				b = b[n:]
				p.mu.Lock()
				p.waiting, p.progress = p.waiting-n, time.Now()
				p.mu.Unlock()
			}
		}
		if closing {
			return
		}
	}
}
