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
	c, err := openCompiler()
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

// Modules returns the number of modules that have been compiled.
func (s *Stream) Modules() (n int) {
	for range s.modules.Range {
		n++
	}
	return n
}

// A Struct is one argument of a kernel that is made of several, each of 8 bytes.
type Struct []any

// Launch queues the kernel of the given expression. Each argument is a [Buffer], a [Struct], or a uint64 whose low bytes
// are a number.
func (m *Module) Launch(expression int, blocks, threads [3]int, shared int, args ...any) {
	const usualShared = 48 << 10 // more must be asked for
	s, key := m.stream, [2]int{expression, 0}
	if shared > usualShared {
		key[1] = shared
	}
	function, loaded := m.functions.Load(key)
	if !loaded {
		s.must(func() (err error) { function, err = s.driver.load(m.image, m.Names[expression], key[1]); return err })
		m.functions.Store(key, function)
	}
	var words []uint64
	starts := []int{0}
	for _, arg := range args {
		members, ok := arg.(Struct)
		if !ok {
			members = Struct{arg}
		}
		for _, member := range members {
			if buffer, ok := member.(Buffer); ok {
				member = uint64(buffer.Address())
			}
			words = append(words, member.(uint64))
		}
		starts = append(starts, len(words))
	}
	words = append(words, 0) // the bindings want one pointer at least
	c := call{function.(uintptr), blocks, threads, shared, make([]unsafe.Pointer, len(starts))}
	for i, start := range starts {
		c.args[i] = unsafe.Pointer(&words[start])
	}
	s.must(func() error { return s.driver.launch(c) })
	runtime.KeepAlive(args)
}
