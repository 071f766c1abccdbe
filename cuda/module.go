package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// A Module is CUDA C++ that was compiled at run time.
type Module struct {
	// Names holds what each expression is called in the machine code.
	Names []string

	stream    *Stream
	image     string
	functions sync.Map // by expression and shared memory
}

// Compile returns the module of some source, with the kernels that the expressions name. It compiles the same source once.
// name is what errors call the source.
func (s *Stream) Compile(source, name string, expressions []string, options ...string) (*Module, error) {
	key := [2]string{source, strings.Join(append(options, expressions...), "\n")}
	if m, ok := s.modules.Load(key); ok {
		return m.(*Module), nil
	}
	c, err := openCompiler(s.info)
	if err != nil {
		return nil, err
	}
	// Machine code loads on a driver that is older than NVRTC. PTX runs on a GPU that is newer.
	m := &Module{stream: s}
	m.image, m.Names, err = c.compile(source, name, expressions, fmt.Sprintf("sm_%d%d", s.info.Major, s.info.Minor), options)
	if errors.Is(err, errUnknownOption) {
		m.image, m.Names, err = c.compile(source, name, expressions, "compute_75", options)
	}
	if err != nil {
		return nil, err
	}
	s.modules.Store(key, m)
	return m, nil
}

// Launch queues the kernel of the given expression. Each argument is a [Buffer], or a uint64 whose low bytes
// are a number.
func (m *Module) Launch(expression int, blocks, threads [3]int, shared int, args ...any) {
	s, key := m.stream, [2]int{expression, 0}
	if shared > usualShared {
		key[1] = shared
	}
	function, loaded := m.functions.Load(key)
	if !loaded {
		s.must(func() (err error) { function, err = s.loadOne(m.image, m.Names[expression], key[1]); return err })
		m.functions.Store(key, function)
	}
	words := make([]uint64, len(args)+1) // the bindings want one pointer at least
	c := call{function.(uintptr), blocks, threads, shared, make([]unsafe.Pointer, len(words))}
	for i, arg := range append(args, uint64(0)) {
		if buffer, ok := arg.(Buffer); ok {
			arg = uint64(buffer.Address())
		}
		words[i], c.args[i] = arg.(uint64), unsafe.Pointer(&words[i])
	}
	s.must(func() error { return s.driver.launch(c) })
	runtime.KeepAlive(args)
}
