package ir

import (
	encoding "encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

const (
	threads = 256
	// MostArguments keeps a kernel's parameters within the 4 kB that every GPU allows.
	MostArguments = 400
)

// Arguments returns the number of arguments that the program uses.
func (p *Program) Arguments() int { return len(p.arguments) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// A kernel is a program compiled for jobs of one kind.
type kernel struct {
	module *cuda.Module
	reads  []Type // as in writer
	span   int    // the elements or results that it takes so many blocks to cover
	blocks int
}

// kernels saves writing a program's source again, which takes longer than most kernels run.
var kernels sync.Map

// key returns all that the source depends on.
func (p *Program) key(job *Job) string {
	key := fmt.Append(make([]byte, 0, 16*len(p.values)+64), job.N, job.Border, job.Complex, job.Results < job.Len)
	number := func(n int) { key = encoding.AppendVarint(key, int64(n)) }
	list := func(values []*Value) {
		for _, v := range values {
			number(v.id)
		}
		number(0)
	}
	for _, v := range p.values {
		number(int(v.op)<<8 | int(v.Type))
		number(v.index)
		switch list(v.args); {
		case v.op == constant:
			number(int(v.bits))
		case v.math != nil:
			key = append(append(key, v.math.cuda...), 0)
		case v.memory != nil:
			number(v.memory.id)
		}
	}
	for _, m := range p.memories {
		if number(-1 - m.first); !m.IsTable() {
			key = fmt.Append(key, m.types)
		}
	}
	for _, block := range p.blocks {
		if list(block.values); block.condition != nil {
			number(block.condition.id)
			number(block.next[1].id)
		}
		if block.next[0] != nil {
			number(-block.next[0].id)
		}
		number(0)
	}
	list(p.results)
	return string(key)
}

func (p *Program) kernel(s *cuda.Stream, job *Job) (*kernel, error) {
	key := [2]any{s, p.key(job)}
	if k, ok := kernels.Load(key); ok {
		return k.(*kernel), nil
	}
	source, k := p.source(job)
	var err error
	if k.module, err = s.Compile(source, "kernel", []string{"run"}, "--fmad=false"); err == nil {
		kernels.Store(key, k)
	}
	return k, err
}

// source returns the CUDA C++ of the kernel "run", which depends on the job's size only where that is small.
func (p *Program) source(job *Job) (string, *kernel) {
	w := &writer{Program: p, job: job, inputs: slices.Repeat([]Type{Bool}, len(job.Complex)), each: 8}
	for _, v := range p.values {
		switch v.op {
		case input:
			w.inputs[v.index/2] = v.Type
		case at:
			w.inputs[v.index] = v.Type
		default:
		}
	}
	// A thread takes several elements, to have more loads in flight, unless the code is long.
	const short, medium = 120, 500
	if len(p.values) > medium || p.loops {
		w.each = 1
	} else if len(p.values) > short {
		w.each = 4
	}
	if job.N[0] < w.each && job.N[0] < job.N[1] {
		w.along = 1
	}
	w.WriteString(prelude)
	w.header()
	w.function()
	w.line("__global__ __launch_bounds__(%d) void run(const Given k, Result *__restrict__ out%s) {", threads, w.perInput(", const @ *__restrict__ in#"))
	k := &kernel{reads: w.inputs, span: threads, blocks: 1}
	switch {
	case job.N[0] > 0:
		k.span, k.blocks = job.N[0]*job.N[1]*job.N[2], w.stencil(w.each)
	case job.Results < job.Len:
		w.reduction(w.each)
	default:
		k.span *= min(w.each, 4)
		w.mapping(min(w.each, 4))
	}
	w.line("}")
	return w.String(), k
}

const elementAt = ", ((const Vector<@, %> *)in#)[i]"

func (w *writer) mapping(each int) {
	w.line("int64 i = (int64(blockIdx.x) * %d + threadIdx.x) * %d;", threads, each)
	w.line("const int each = %d;", each)
	w.line("if (i + each > k.len) {\n#pragma unroll 1\nfor (; i < k.len; i++) out[i] = element(k, i, {}%s);\nreturn;\n}", w.perInput(elementAt))
	w.WriteString(w.perInput("auto all# = ((const Vector<Vector<@, %>, each> *)in#)[i / each];\n"))
	w.line("Vector<Result, each> results;")
	w.line("#pragma unroll\nfor (int j = 0; j < each; j++) results.of[j] = element(k, i + j, {}%s);", w.perInput(", all#.of[j]"))
	w.line("((Vector<Result, each> *)out)[i / each] = results;")
}

func (w *writer) reduction(each int) {
	w.line("int64 j = int64(blockIdx.x) * %d + threadIdx.x;", threads)
	w.line("if (j >= k.results) return;\nResult result = {};")
	w.line("#pragma unroll %d\nfor (int64 i = j; i < k.len; i += k.results) result = element(k, i, result%s);", each, w.perInput(elementAt))
	w.line("out[j] = result;")
}

// stencil gives a block a tile, and each thread a run of elements through the planes, or through the rows of a picture.
// The last run overlaps the one before, so that none is short. It returns the blocks for one volume.
func (w *writer) stencil(each int) (blocks int) {
	n, along, across := w.job.N, w.along, 1-w.along
	for each > n[along] {
		each /= 2
	}
	height := 1
	if n[across] >= 4 {
		height = 4
	}
	w.line("const int each = %d, height = %d, width = %d / height;", each, height, threads)
	w.line("const int32 length = k.n%c, breadth = k.n%c, nx = k.nx;", "zy"[along], "zy"[across])
	w.line("uint32 tile = blockIdx.x, columns = (nx - 1) / width + 1, rows = (breadth - 1) / height + 1, runs = (length - 1) / each + 1;")
	w.line("int32 x = tile %% columns * width + threadIdx.x %% width, %c = tile / columns %% rows * height + threadIdx.x / width;", "zy"[across])
	w.line("if (x >= nx || %c >= breadth) return;", "zy"[across])
	w.line("int32 start = min(int32(tile / columns / rows %% runs * each), length - each);")
	w.line("int64 volume = int64(tile / columns / rows / runs) * k.nz * k.ny * nx;")
	w.line("Result results[each];")
	const run = "#pragma unroll\nfor (int j = 0; j < each; j++) {\nint32 %c = start + j;\nint64 i = volume + (int64(z) * k.ny + y) * nx + x;\n%s;\n}"
	w.line(run, "zy"[along], "results[j] = element(k, i, z, y, x"+w.perInput(", in# + volume")+")")
	w.line(run, "zy"[along], "*"+w.address("out + volume", [3]string{"z", "y", "x"})+" = results[j]")
	return ceilDiv(n[2], threads/height) * ceilDiv(n[across], height) * ceilDiv(n[along], each)
}

// RunCUDA queues the filling of out from the inputs. If the program has checks, it waits for them.
func (p *Program) RunCUDA(s *cuda.Stream, job *Job, out cuda.Buffer, inputs []cuda.Buffer) (*Fault, error) {
	k, err := p.kernel(s, job)
	if err != nil {
		return nil, err
	}
	var fault, tables cuda.Buffer
	code := []uint64{noFault}
	if p.checks {
		fault = s.Alloc(8)
		defer fault.Free()
		s.Upload(fault, numeric.Cast[byte](code))
	}
	if len(p.tables) > 0 {
		tables = s.Alloc(8 * len(p.tables))
		defer tables.Free()
		s.Upload(tables, numeric.Cast[byte](p.tables))
	}
	given := cuda.Struct{uint64(job.Len), uint64(job.Results), uint64(job.N[0]), uint64(job.N[1]), uint64(job.N[2]), fault, tables}
	for _, v := range p.arguments {
		given = append(given, v.bits)
	}
	args := []any{append(given, uint64(0)), out}
	for i, t := range k.reads {
		if t != Bool {
			args = append(args, inputs[i])
		}
	}
	k.module.Launch(0, [3]int{ceilDiv(job.Results, k.span) * k.blocks, 1, 1}, [3]int{threads, 1, 1}, 0, args...)
	if p.checks {
		s.Download(numeric.Cast[byte](code), fault)
	}
	return p.fault(code[0]), nil
}
