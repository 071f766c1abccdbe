package zmtp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// wait bounds what should happen at once; it is long because test machines are busy.
const wait = 30 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T, kind Kind) *Socket {
	t.Helper()
	s, err := Listen(kind, "tcp", "127.0.0.1:0", nil)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func dial(t *testing.T, client zmq4.Socket, s *Socket) zmq4.Socket {
	t.Helper()
	scheme := map[string]string{"tcp": "tcp://", "unix": "ipc://"}[s.Addr().Network()]
	must(t, client.Dial(scheme+s.Addr().String()))
	timer := time.AfterFunc(wait, func() { client.Close() })
	t.Cleanup(func() { timer.Stop(); client.Close() })
	return client
}

func dealer(t *testing.T, s *Socket, identity string) zmq4.Socket {
	t.Helper()
	return dial(t, zmq4.NewDealer(t.Context(), zmq4.WithID(zmq4.SocketIdentity(identity))), s)
}

func subscriber(t *testing.T, s *Socket) zmq4.Socket {
	t.Helper()
	client := dial(t, zmq4.NewSub(t.Context()), s)
	must(t, client.SetOption(zmq4.OptionSubscribe, ""))
	next(t, s)
	return client
}

func next(t *testing.T, s *Socket) Message {
	t.Helper()
	select {
	case m := <-s.Inbox():
		return m
	case <-time.After(wait):
		t.Fatal("no message arrived")
		return Message{}
	}
}

func receive(t *testing.T, client zmq4.Socket) [][]byte {
	t.Helper()
	m, err := client.Recv()
	must(t, err)
	return m.Frames
}

// bare returns a connection that has shaken hands, for what a ZeroMQ library would not send.
func bare(t *testing.T, s *Socket, kind Kind) (net.Conn, *bufio.Reader) {
	t.Helper()
	conn, err := net.Dial("tcp", s.Addr().String())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(wait)))
	write(t, conn, greeting[:], encodeReady(kind))
	r := bufio.NewReader(conn)
	must(t, readGreeting(r, &greeting))
	_, err = readReady(r)
	must(t, err)
	return conn, r
}

func write(t *testing.T, w io.Writer, parts ...[]byte) {
	t.Helper()
	for _, p := range parts {
		_, err := w.Write(p)
		must(t, err)
	}
}

func text(s string) [][]byte { return [][]byte{[]byte(s)} }

func TestRouterReturnsAnyMessageToItsSender(t *testing.T) {
	s := listen(t, Router)
	clients := map[string]zmq4.Socket{"a": dealer(t, s, "a"), "b": dealer(t, s, "b")}
	random := rand.NewChaCha8([32]byte{1})
	for i, size := range []int{1, 254, 255, 256, 257, 65537, writeChunk + 1} {
		name, frames := "ab"[i%2:][:1], [][]byte{make([]byte, size), []byte("end")}
		_, _ = random.Read(frames[0])
		must(t, clients[name].SendMulti(zmq4.NewMsgFrom(frames...)))
		m := next(t, s)
		if m.From != name || !s.Send(m.From, m.Frames) || !reflect.DeepEqual(receive(t, clients[name]), frames) {
			t.Errorf("%d bytes from %q came from %q, or came back changed", size, name, m.From)
		}
	}
	if s.Send("nobody", text("x")) {
		t.Error("sent to a peer that is not there")
	}
}

func TestNewestConnectionTakesOverAnIdentity(t *testing.T) {
	s := listen(t, Router)
	for range 2 {
		client := dealer(t, s, "page")
		must(t, client.Send(zmq4.NewMsgString("ask")))
		s.Send(next(t, s).From, text("answer"))
		if got := receive(t, client); string(got[0]) != "answer" {
			t.Errorf("got %q", got)
		}
	}
}

func TestEcho(t *testing.T) {
	client := dial(t, zmq4.NewReq(t.Context()), listen(t, Echo))
	must(t, client.Send(zmq4.NewMsgString("ping")))
	if got := receive(t, client); string(got[0]) != "ping" {
		t.Errorf("got %q", got)
	}
}

// Each test below is a fault of zmq4's own listening sockets.

func TestBurstLosesNothing(t *testing.T) {
	const count = 20000 // twenty times ZeroMQ's high-water mark
	s := listen(t, Publisher)
	client := subscriber(t, s)
	for i := range count {
		s.Broadcast(text(strconv.Itoa(i)))
	}
	for i := range count {
		if got := receive(t, client); string(got[0]) != strconv.Itoa(i) {
			t.Fatalf("message %d is %q", i, got)
		}
	}
}

func TestStalledSubscriberHoldsUpNobodyAndIsCutOff(t *testing.T) {
	s := listen(t, Publisher)
	stalled, _ := bare(t, s, "SUB")
	write(t, stalled, encodeCommand("SUBSCRIBE", nil))
	next(t, s)
	live := subscriber(t, s)

	const size, count = 1 << 20, 2 * backlog >> 20
	for range count {
		s.Broadcast([][]byte{make([]byte, size)})
		if got := receive(t, live); len(got[0]) != size {
			t.Fatalf("got %d bytes", len(got[0]))
		}
	}
	time.Sleep(patience + 100*time.Millisecond)
	s.Broadcast(text("idle"))
	if got := receive(t, live); string(got[0]) != "idle" {
		t.Errorf("got %q", got)
	}
	if n, err := io.Copy(io.Discard, stalled); errors.Is(err, os.ErrDeadlineExceeded) || n >= backlog {
		t.Errorf("the stalled peer's queue was kept: it could still read %d bytes, then %v", n, err)
	}
}

func TestCloseSendsWhatIsQueued(t *testing.T) {
	s := listen(t, Router)
	conn, r := bare(t, s, "DEALER")
	write(t, conn, encodeMessage(text("shut down")))
	from := next(t, s).From
	for i := range 100 {
		s.Send(from, text(strconv.Itoa(i)))
	}
	s.Close()
	for i := range 100 {
		if got, err := readMessage(r, nil); err != nil || string(got[0]) != strconv.Itoa(i) {
			t.Fatalf("message %d is %q, %v", i, got, err)
		}
	}
}

func TestSilentConnectionBlocksNobody(t *testing.T) {
	s := listen(t, Router)
	silent, err := net.Dial("tcp", s.Addr().String())
	must(t, err)
	defer silent.Close()
	conn, _ := bare(t, s, "DEALER")
	write(t, conn, encodeMessage(text("hello")))
	if m := next(t, s); string(m.Frames[0]) != "hello" {
		t.Errorf("got %q", m.Frames)
	}
}

func TestOnlyAStaleSocketFileIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	old, err := net.ListenUnix("unix", &net.UnixAddr{Name: "kernel-1"})
	must(t, err)
	if _, err := Listen(Router, "unix", "kernel-1", nil); err == nil {
		t.Fatal("took the address of a live socket")
	}
	old.SetUnlinkOnClose(false)
	old.Close()
	s, err := Listen(Router, "unix", "kernel-1", nil)
	must(t, err)
	defer s.Close()
	must(t, dealer(t, s, "a").Send(zmq4.NewMsgString("hello")))
	next(t, s)

	file := filepath.Join(".", "notes")
	must(t, os.WriteFile(file, nil, 0o600))
	if _, err := Listen(Router, "unix", file, nil); err == nil {
		t.Error("replaced an ordinary file")
	}
}

func TestPingIsAnsweredAndNotDelivered(t *testing.T) {
	s := listen(t, Router)
	conn, r := bare(t, s, "DEALER")
	write(t, conn, []byte("\x04\x0a\x04PING\x00\x64abc"), encodeMessage(text("data")))
	if m := next(t, s); string(m.Frames[0]) != "data" {
		t.Errorf("delivered %q", m.Frames)
	}
	want := []byte("\x04\x08\x04PONGabc")
	got := make([]byte, len(want))
	if _, err := io.ReadFull(r, got); err != nil || !bytes.Equal(got, want) {
		t.Errorf("answered %q, %v", got, err)
	}
}

func TestDeclaredSizeIsNotAllocated(t *testing.T) {
	for _, size := range []uint64{MaxMessage, 1 << 40, 1 << 63} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readMessage(bufio.NewReader(bytes.NewReader(binary.BigEndian.AppendUint64([]byte{flagLong}, size))), nil)
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; err == nil || spent > MaxMessage/8 {
			t.Errorf("a frame that declares %d bytes and has none cost %d bytes, with error %v", size, spent, err)
		}
	}
}

func TestOversizedMessageIsDroppedAndTheNextArrives(t *testing.T) {
	s := listen(t, Router)
	conn, _ := bare(t, s, "DEALER")
	write(t, conn,
		encodeMessage([][]byte{[]byte("head"), make([]byte, MaxMessage), []byte("tail")}),
		encodeMessage(make([][]byte, maxFrames+1)),
		encodeMessage(text("small")))
	if m := next(t, s); !reflect.DeepEqual(m.Frames, text("small")) {
		t.Errorf("delivered %d frames", len(m.Frames))
	}
}

func TestDamagedHandshakeNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	good := encodeCommand("READY", []byte("\x08Identity\x00\x00\x00\x02id"))
	if id, err := readReady(bufio.NewReader(bytes.NewReader(good))); id != "id" || err != nil {
		t.Fatalf("got %q, %v", id, err)
	}
	for range 5000 {
		b := bytes.Clone(good)
		b[random.IntN(len(b))] = byte(random.Uint32())
		if id, _ := readReady(bufio.NewReader(bytes.NewReader(b))); len(id) > len(b) {
			t.Fatalf("%q gave identity %q", b, id)
		}
	}
}
