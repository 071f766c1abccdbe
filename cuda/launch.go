package cuda

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unsafe"
)

// A Type selects the element type of a kernel. The order is that of gpu.DType and of enum Type in types.cuh.
type Type int

var typeNames = [...]string{
	"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64", "complex64", "complex128",
}

// A Grid is the number of blocks in a launch.
type Grid struct{ X, Y int }

// An Extent is the size of a volume, as in extent.cuh.
type Extent struct{ Z, Y, X int32 }

// ExtentOf returns the Extent of planes, rows and columns.
func ExtentOf(n [3]int) Extent { return Extent{int32(n[0]), int32(n[1]), int32(n[2])} }

// maxBlocks caps the grids of kernels that stride over their work.
const maxBlocks = 1 << 20

// Blocks returns the grid of a striding kernel whose blocks each take perBlock of n items at a time.
func Blocks(n, perBlock int) Grid { return Grid{min((n+perBlock-1)/perBlock, maxBlocks), 1} }

// A Kernel is a templated function of a .cu file, as package launch describes it.
type Kernel struct {
	PTX     *string
	Name    string
	Threads int
	Params  string // a letter for each template parameter: t for a Type, i for an integer
}

// An entry is a kernel with values for its template parameters.
type entry struct {
	*Kernel
	values [3]int
	roomy  bool // it is launched with more than usualShared
}

// usualShared is the shared memory that a block gets without asking.
const usualShared = 48 << 10

func (e entry) String() string {
	name := e.Name
	for i, kind := range e.Params {
		if kind == 't' {
			name += "_" + typeNames[e.values[i]]
		} else {
			name += "_" + strconv.Itoa(e.values[i])
		}
	}
	return name
}

// Launch queues a kernel with values for its template parameters. The buffers are those whose addresses are among args.
func (s *Stream) Launch(k *Kernel, values [3]int, grid Grid, shared int, args []unsafe.Pointer, buffers ...Buffer) {
	if grid.X == 0 || grid.Y == 0 {
		return
	}
	e := entry{k, values, shared > usualShared}
	c := call{s.function(e), [3]int{grid.X, grid.Y, 1}, [3]int{e.Threads, 1, 1}, shared, args}
	if g := s.recording; g != nil {
		g.calls, g.buffers = append(g.calls, c), append(g.buffers, buffers...)
		return
	}
	if err := s.try(func() error { return s.driver.launch(c) }); err != nil {
		s.fail(fmt.Errorf("launching %v: %w", e, err))
	}
	runtime.KeepAlive(buffers)
}

func (d *device) function(e entry) uintptr {
	if f, ok := d.functions.Load(e); ok {
		return f.(uintptr)
	}
	var f uintptr
	err := d.try(func() (err error) {
		shared := 0
		if e.roomy {
			shared = d.info.SharedMemory
		}
		f, err = d.loadOne(forDriver(onlyEntry(*e.PTX, e.String()), d.info.Driver), e.String(), shared)
		return err
	})
	if err != nil {
		d.fail(fmt.Errorf("loading %v: %w", e, err))
	}
	d.functions.Store(e, f)
	return f
}

// onlyEntry returns the PTX without its other entry points. The driver compiles all of a module when it loads it,
// which takes seconds for a whole file and milliseconds for one kernel.
func onlyEntry(ptx, name string) string {
	const begin, end = ".visible .entry ", "\n}\n"
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(ptx, begin)
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		var body string
		body, ptx, _ = strings.Cut(rest, end)
		if strings.HasPrefix(body, name+"(") {
			kept.WriteString(begin + body + end)
		}
	}
}

var (
	ptxVersion = regexp.MustCompile(`(?m)^\.version .*$`)
	newerHint  = regexp.MustCompile(`\.pragma "used_bytes_mask[^"]*";`)
)

// TensorMajor is the compute capability whose tensor cores a kernel may use. Such a kernel is launched on no other.
const TensorMajor = 9

// forDriver returns committed PTX as a driver takes it. One from before CUDA 12.4 refuses its version, and warns of a hint.
func forDriver(ptx string, driver int) string {
	if strings.Contains(ptx, "mma.sync") {
		ptx = strings.Replace(ptx, ".target sm_70", fmt.Sprintf(".target sm_%d0", TensorMajor), 1)
	}
	if driver >= ptxDriver {
		return ptx
	}
	return newerHint.ReplaceAllString(ptxVersion.ReplaceAllString(ptx, ".version 8.0"), "")
}

// A Graph is a fixed run of launches that is queued as one.
type Graph struct {
	*device
	calls   []call
	buffers []Buffer // kept from the collector
	handle  uintptr
}

// Record returns the launches that record makes on the stream it is given, without running them.
// Only launches are recorded: copies and waits happen at once.
func (s *Stream) Record(record func(*Stream)) *Graph {
	g := &Graph{device: s.device}
	record(&Stream{s.device, g})
	if driver, ok := s.driver.(graphBinding); ok {
		s.must(func() (err error) {
			g.handle, err = driver.newGraph(g.calls)
			return err
		})
	}
	return g
}

// Launch queues the graph's launches.
func (g *Graph) Launch() {
	g.must(func() error {
		if g.handle != 0 {
			return g.driver.(graphBinding).launchGraph(g.handle)
		}
		for _, c := range g.calls {
			if err := g.driver.launch(c); err != nil {
				return err
			}
		}
		return nil
	})
}

// Free releases the graph. Launches already queued still run.
func (g *Graph) Free() {
	if handle := g.handle; handle != 0 {
		g.handle = 0
		g.must(func() error { return g.driver.(graphBinding).freeGraph(handle) })
	}
}
