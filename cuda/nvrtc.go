package cuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A compiler is NVRTC, NVIDIA's library that compiles CUDA C++ at run time.
type compiler struct {
	path    string
	symbols map[string]uintptr

	major, minor int32
}

var compilers struct {
	sync.Mutex
	byPath map[string]*compiler
}

// nvrtcCandidates lists where NVRTC may be: on the loader's path, in a toolkit, or in a conda or Python environment.
func nvrtcCandidates() []string {
	candidates := []string{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"}
	prefixes := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX"), os.Getenv("VIRTUAL_ENV"), "/usr/local/cuda"}
	if python, err := exec.LookPath("python3"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)))
	}
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"), "/usr/local")
	}
	for _, prefix := range slices.DeleteFunc(prefixes, func(prefix string) bool { return prefix == "" }) {
		for _, folder := range []string{"lib64", "lib", "lib/python3*/*-packages/nvidia/*/lib"} {
			found, _ := filepath.Glob(filepath.Join(prefix, folder, "libnvrtc.so.1[2-9]")) // a malformed prefix finds nothing
			candidates = append(candidates, found...)
		}
	}
	return candidates
}

// openCompiler returns the first NVRTC that suits a device.
func openCompiler(info Info) (*compiler, error) {
	setting := os.Getenv("GOPHERSCOPE_NVRTC")
	candidates, problem := []string{setting}, fmt.Sprintf("GOPHERSCOPE_NVRTC is %s, which does not load as NVRTC", setting)
	if setting == "" {
		candidates, problem = nvrtcCandidates(), "NVRTC, which compiles kernels for the GPU, was not found"
	}
	compilers.Lock()
	defer compilers.Unlock()
	if compilers.byPath == nil {
		compilers.byPath = map[string]*compiler{}
	}
	for _, path := range candidates {
		if compilers.byPath[path] == nil {
			compilers.byPath[path] = loadCompiler(path)
		}
		switch c := compilers.byPath[path]; {
		case c == nil:
		case int(c.major) > info.Driver/1000:
			problem = fmt.Sprintf("NVRTC %v needs a driver for CUDA %d, and this one is for %d.%d", c, c.major, info.Driver/1000, info.Driver%1000/10)
		case c.major >= 13 && 10*info.Major+info.Minor < 75:
			problem = fmt.Sprintf("NVRTC %v does not compile for %s, of compute capability %d.%d", c, info.Name, info.Major, info.Minor)
		default:
			return c, nil
		}
	}
	// Version 12 suits every driver and card that Open accepts.
	return nil, errors.New(problem + "; install version 12 with \"pip install nvidia-cuda-nvrtc-cu12\" or \"conda install -c conda-forge cuda-nvrtc=12\", " +
		"or set GOPHERSCOPE_NVRTC to the path of libnvrtc.so.12")
}

func (c *compiler) String() string { return fmt.Sprintf("%d.%d (%s)", c.major, c.minor, c.path) }

func loadCompiler(path string) *compiler {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil
	}
	// NVRTC opens its built-ins by name, and would not look beside itself.
	if builtins, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "libnvrtc-builtins.so.*")); filepath.IsAbs(path) {
		for _, library := range builtins { // a folder may hold those of several versions
			_, _ = purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL) // if this fails, compiling says so
		}
	}
	c := &compiler{path: path, symbols: map[string]uintptr{}}
	for _, name := range []string{
		"Version", "CreateProgram", "DestroyProgram", "AddNameExpression", "CompileProgram", "GetLoweredName",
		"GetProgramLogSize", "GetProgramLog", "GetCUBINSize", "GetCUBIN", "GetPTXSize", "GetPTX",
	} {
		if c.symbols[name], err = purego.Dlsym(handle, "nvrtc"+name); err != nil {
			return nil
		}
	}
	c.call("Version", uintptr(unsafe.Pointer(&c.major)), uintptr(unsafe.Pointer(&c.minor)))
	return c
}

// Compiler returns the version and the place of the NVRTC that suits the stream's device.
func (s *Stream) Compiler() (string, error) {
	c, err := openCompiler(s.info)
	if err != nil {
		return "", err
	}
	return c.String(), nil
}

//go:uintptrescapes
func (c *compiler) call(name string, args ...uintptr) (status int32) {
	r, _, _ := purego.SyscallN(c.symbols[name], args...)
	return int32(r)
}

func (c *compiler) fetch(what string, program uintptr) string {
	var size uintptr
	c.call("Get"+what+"Size", program, uintptr(unsafe.Pointer(&size)))
	text := make([]byte, size+1)
	c.call("Get"+what, program, uintptr(unsafe.Pointer(&text[0])))
	return string(text[:size])
}

// A CompileError is what NVRTC says of faulty source, with lines such as "name(3): error: ...".
type CompileError struct{ Log string }

func (e *CompileError) Error() string { return e.Log }

var errUnknownOption = errors.New("NVRTC does not know this GPU; install a newer one")

// compile returns machine code or PTX, as the architecture says, and the name that each expression has there.
func (c *compiler) compile(source, name string, expressions []string, architecture string, options []string) (image string, names []string, err error) {
	const invalidOption = 5
	var program uintptr
	if status := c.call("CreateProgram", uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(cString(source))),
		uintptr(unsafe.Pointer(cString(name))), 0, 0, 0); status != 0 {
		return "", nil, fmt.Errorf("NVRTC failed with status %d", status)
	}
	defer func() { c.call("DestroyProgram", uintptr(unsafe.Pointer(&program))) }()
	for _, expression := range expressions {
		c.call("AddNameExpression", program, uintptr(unsafe.Pointer(cString(expression))))
	}
	var flags []*byte
	for _, option := range append([]string{"--std=c++17", "--gpu-architecture=" + architecture}, options...) {
		flags = append(flags, cString(option))
	}
	status := c.call("CompileProgram", program, uintptr(len(flags)), uintptr(unsafe.Pointer(&flags[0])))
	runtime.KeepAlive(flags)
	if status == invalidOption {
		return "", nil, errUnknownOption
	} else if status != 0 {
		return "", nil, &CompileError{goString(cString(c.fetch("ProgramLog", program)))}
	}
	for _, expression := range expressions {
		var lowered *byte
		c.call("GetLoweredName", program, uintptr(unsafe.Pointer(cString(expression))), uintptr(unsafe.Pointer(&lowered)))
		names = append(names, goString(lowered))
	}
	if image = c.fetch("CUBIN", program); image == "" {
		image = c.fetch("PTX", program)
	}
	return image, names, nil
}

func goString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }
