// Package capture takes over the standard streams of the process, so that a notebook gets whatever its cells,
// the libraries they call and the programs they start write, and can answer what they read.
package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"golang.org/x/sys/unix"
)

// The names of the streams, as in a notebook.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// A pipe leads from one of the process's streams to the reader.
type pipe struct {
	stream      string
	read, write int
}

// The pipes of an Output. Descriptor 2 has its own, apart from os.Stderr, because the runtime reports a crash there
// after it has stopped the reader: that pipe must have room for the report.
const (
	stdoutPipe = iota
	stderrPipe
	runtimePipe
	pipeCount
)

// The standard files are changed in place, since package log and others hold these pointers, and a cell may point the
// variables elsewhere.
var (
	standard = [2]*os.File{stdoutPipe: os.Stdout, stderrPipe: os.Stderr}
	stdin    = os.Stdin
)

func isClosed(f *os.File) bool {
	_, err := f.Stat()
	return errors.Is(err, os.ErrClosed)
}

// An Output is the captured standard output and error of the process. There can be one at a time.
type Output struct {
	// Stdout and Stderr lead to where the streams went before.
	Stdout, Stderr *os.File

	saved [2]os.File // what the files of standard were
	pipes [pipeCount]pipe
	order *order
	done  chan struct{}

	mu      sync.Mutex
	deliver func(stream string, data []byte)
	buffer  []byte
	stopped bool
}

// Start captures descriptors 1 and 2, os.Stdout and os.Stderr. It calls deliver with what is written, one call at a time.
// deliver must not keep data, nor write to the captured streams.
func Start(deliver func(stream string, data []byte)) (o *Output, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("capturing output: %w", err)
		}
	}()
	o = &Output{deliver: deliver, buffer: make([]byte, 1<<20), done: make(chan struct{})}
	if o.Stdout, err = duplicate(1, Stdout); err != nil {
		return nil, err
	}
	if o.Stderr, err = duplicate(2, Stderr); err != nil {
		return nil, err
	}
	for i, stream := range [pipeCount]string{Stdout, Stderr, Stderr} {
		p := &o.pipes[i]
		p.stream = stream
		if p.read, p.write, err = newPipe(); err != nil {
			return nil, err
		}
		if err := unix.SetNonblock(p.read, true); err != nil {
			return nil, err
		}
	}
	if o.order, err = newOrder(o.pipes); err != nil {
		return nil, err
	}
	if err := debug.SetCrashOutput(o.Stderr, debug.CrashOptions{}); err != nil {
		return nil, err
	}
	if err := redirect(o.pipes[stdoutPipe].write, o.pipes[runtimePipe].write); err != nil {
		return nil, err
	}
	for i, f := range standard {
		o.saved[i] = *f
		if err := o.connect(i); err != nil {
			return nil, err
		}
	}
	go o.read()
	return o, nil
}

// connect gives a standard file a descriptor of its own, so that closing it harms nothing else.
func (o *Output) connect(i int) error {
	f, err := duplicate(o.pipes[i].write, "/dev/"+o.pipes[i].stream)
	if err == nil {
		*standard[i] = *f
	}
	return err
}

// Reopen mends os.Stdout and os.Stderr if a cell has closed them.
func (o *Output) Reopen() {
	for i, f := range standard {
		if isClosed(f) {
			_ = o.connect(i) // if no descriptor is free, the next cell tries again
		}
	}
}

// Sync returns once everything written before the call has been delivered.
func (o *Output) Sync() {
	o.mu.Lock()
	defer o.mu.Unlock()
	// One round reads all that the pipes hold. A second would never end while a goroutine keeps printing.
	if !o.stopped {
		o.round()
	}
}

// Stop delivers what is left and puts the streams back.
func (o *Output) Stop() {
	for i, f := range standard {
		captured := *f
		*f = o.saved[i]
		defer captured.Close()
	}
	_ = redirect(int(o.Stdout.Fd()), int(o.Stderr.Fd())) // the same call worked in Start
	_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	o.mu.Lock()
	o.round()
	o.stopped = true
	o.mu.Unlock()
	_, _ = unix.Write(o.pipes[runtimePipe].write, []byte{0}) // wakes the reader
	<-o.done
	o.order.close()
	for _, p := range o.pipes {
		unix.Close(p.write)
		// A goroutine or a child may be in the middle of a write, and a broken pipe would kill it, or this process.
		go func() {
			rest := os.NewFile(uintptr(p.read), p.stream)
			defer rest.Close()
			_, _ = io.Copy(io.Discard, rest)
		}()
	}
	o.Stdout.Close()
	o.Stderr.Close()
}

func (o *Output) read() {
	defer close(o.done)
	for stopped := false; !stopped; {
		o.order.wait()
		o.mu.Lock()
		if stopped = o.stopped; !stopped {
			o.round()
		}
		o.mu.Unlock()
	}
}

func (o *Output) round() {
	for _, i := range o.order.ready() {
		if n, _ := unix.Read(o.pipes[i].read, o.buffer); n > 0 {
			o.deliver(o.pipes[i].stream, o.buffer[:n])
		}
	}
}

func redirect(stdout, stderr int) error {
	if err := unix.Dup2(stdout, 1); err != nil {
		return err
	}
	return unix.Dup2(stderr, 2)
}

func duplicate(fd int, name string) (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// newPipe returns a pipe whose ends block, as programs expect of their standard streams, and which children do not inherit.
func newPipe() (read, write int, err error) {
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		return 0, 0, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return ends[0], ends[1], nil
}
