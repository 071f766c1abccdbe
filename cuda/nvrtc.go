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
}

var compilers struct {
	sync.Mutex
	bySetting map[string]*compiler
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

func openCompiler() (*compiler, error) {
	setting := os.Getenv("GOPHERSCOPE_NVRTC")
	compilers.Lock()
	defer compilers.Unlock()
	if c := compilers.bySetting[setting]; c != nil {
		return c, nil
	}
	candidates := []string{setting}
	if setting == "" {
		candidates = nvrtcCandidates()
	}
	for _, path := range candidates {
		if c := loadCompiler(path); c != nil {
			if compilers.bySetting == nil {
				compilers.bySetting = map[string]*compiler{}
			}
			compilers.bySetting[setting] = c
			return c, nil
		}
	}
	problem := "NVRTC, which compiles kernels for the GPU, was not found"
	if setting != "" {
		problem = fmt.Sprintf("GOPHERSCOPE_NVRTC is %s, which does not load as NVRTC", setting)
	}
	return nil, errors.New(problem + "; install it with \"pip install nvidia-cuda-nvrtc-cu12\" or \"conda install -c conda-forge cuda-nvrtc\", " +
		"or set GOPHERSCOPE_NVRTC to the path of libnvrtc.so")
}

func loadCompiler(path string) *compiler {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil
	}
	// NVRTC opens its built-ins by name, and would not look beside itself.
	if builtins, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "libnvrtc-builtins.so.*")); filepath.IsAbs(path) && len(builtins) > 0 {
		_, _ = purego.Dlopen(builtins[0], purego.RTLD_NOW|purego.RTLD_GLOBAL) // if this fails, compiling says so
	}
	c := &compiler{path, map[string]uintptr{}}
	for _, name := range []string{
		"Version", "CreateProgram", "DestroyProgram", "AddNameExpression", "CompileProgram", "GetLoweredName",
		"GetProgramLogSize", "GetProgramLog", "GetCUBINSize", "GetCUBIN", "GetPTXSize", "GetPTX",
	} {
		if c.symbols[name], err = purego.Dlsym(handle, "nvrtc"+name); err != nil {
			return nil
		}
	}
	return c
}

// Compiler returns the version and the place of NVRTC.
func Compiler() (string, error) {
	c, err := openCompiler()
	if err != nil {
		return "", err
	}
	var major, minor int32
	c.call("Version", uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	return fmt.Sprintf("%d.%d (%s)", major, minor, c.path), nil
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
