package ir

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/storage"
)

const (
	threads = 256
	// MostArguments keeps a kernel's parameters within the 4 kB that every GPU allows.
	MostArguments = 400
)

// Arguments returns the number of arguments that the program uses.
func (p *Program) Arguments() int { return len(p.arguments) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Source returns the CUDA C++ of the kernel "run", and its number of blocks. The source depends on the job's size only
// where that is small.
func (p *Program) Source(job *Job) (source string, blocks int, reads []Type) {
	w := &writer{Program: p, job: job, inputs: make([]Type, len(job.Complex))}
	for i := range w.inputs {
		w.inputs[i] = Bool
	}
	for _, v := range p.values {
		if v.op == input {
			w.inputs[v.index/2] = v.Type
		} else if v.op == at {
			w.inputs[v.index] = v.Type
		}
	}
	w.WriteString(prelude)
	w.header()
	w.function()
	w.line("__global__ __launch_bounds__(%d) void run(const Given k, Result *__restrict__ out%s) {", threads, w.each(", const @ *__restrict__ in#"))
	// A thread takes several elements, to have more loads in flight, unless the code is long.
	const short, medium = 120, 500
	each := 8
	if len(p.values) > medium || p.loops {
		each = 1
	} else if len(p.values) > short {
		each = 4
	}
	switch {
	case job.N[0] > 0:
		blocks = w.stencil(each)
	case job.Results < job.Len:
		blocks = w.reduction(each)
	default:
		blocks = w.mapping(min(each, 4))
	}
	w.line("}")
	return w.String(), blocks, w.inputs
}

const elementAt = ", ((const Vector<@, %> *)in#)[i]"

func (w *writer) mapping(each int) (blocks int) {
	w.line("int64 i = (int64(blockIdx.x) * %d + threadIdx.x) * %d;", threads, each)
	w.line("const int each = %d;", each)
	w.line("if (i + each > k.len) {\n#pragma unroll 1\nfor (; i < k.len; i++) out[i] = element(k, i, {}%s);\nreturn;\n}", w.each(elementAt))
	w.WriteString(w.each("auto all# = ((const Vector<Vector<@, %>, each> *)in#)[i / each];\n"))
	w.line("Vector<Result, each> results;")
	w.line("#pragma unroll\nfor (int j = 0; j < each; j++) results.of[j] = element(k, i + j, {}%s);", w.each(", all#.of[j]"))
	w.line("((Vector<Result, each> *)out)[i / each] = results;")
	return ceilDiv(w.job.Len, threads*each)
}

func (w *writer) reduction(each int) (blocks int) {
	w.line("int64 j = int64(blockIdx.x) * %d + threadIdx.x;", threads)
	w.line("if (j >= k.results) return;\nResult result = {};")
	w.line("#pragma unroll %d\nfor (int64 i = j; i < k.len; i += k.results) result = element(k, i, result%s);", each, w.each(elementAt))
	w.line("out[j] = result;")
	return ceilDiv(w.job.Results, threads)
}

// stencil gives a block a tile, and each thread a run of elements through the planes, or through the rows of a picture.
// The last run overlaps the one before, so that none is short.
func (w *writer) stencil(each int) (blocks int) {
	n, along, across := w.job.N, 0, 1
	if n[0] < each && n[0] < n[1] {
		along, across = 1, 0
	}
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
	w.line(run, "zy"[along], "results[j] = element(k, i, z, y, x"+w.each(", in# + volume")+")")
	w.line(run, "zy"[along], "out[i] = results[j]")
	return ceilDiv(n[2], threads/height) * ceilDiv(n[across], height) * ceilDiv(n[along], each) * (w.job.Len / (n[0] * n[1] * n[2]))
}

// RunCUDA queues the filling of out from the inputs. If the program has checks, it waits for them.
func (p *Program) RunCUDA(s *cuda.Stream, job *Job, out cuda.Buffer, inputs []cuda.Buffer) (*Fault, error) {
	source, blocks, reads := p.Source(job)
	module, err := s.Compile(source, "kernel", []string{"run"}, "--fmad=false")
	if err != nil {
		return nil, err
	}
	var fault, tables cuda.Buffer
	code := []uint64{noFault}
	if p.checks {
		fault = s.Alloc(8)
		defer fault.Free()
		s.Upload(fault, storage.Cast[byte](code))
	}
	if len(p.tables) > 0 {
		tables = s.Alloc(8 * len(p.tables))
		defer tables.Free()
		s.Upload(tables, storage.Cast[byte](p.tables))
	}
	given := cuda.Struct{uint64(job.Len), uint64(job.Results), uint64(job.N[0]), uint64(job.N[1]), uint64(job.N[2]), fault, tables}
	for _, v := range p.arguments {
		given = append(given, v.bits)
	}
	args := []any{append(given, uint64(0)), out}
	for i, t := range reads {
		if t != Bool {
			args = append(args, inputs[i])
		}
	}
	module.Launch(0, [3]int{blocks, 1, 1}, [3]int{threads, 1, 1}, 0, args...)
	if p.checks {
		s.Download(storage.Cast[byte](code), fault)
	}
	return p.fault(code[0]), nil
}
