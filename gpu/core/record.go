package core

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A Pass is what one kernel did.
type Pass struct {
	Work          []string // the names of its operations
	Type          Type     // and Shape, of its first result
	Shape         []int
	Read, Written int // bytes
	Time          time.Duration
	Compiling     time.Duration
}

type recorder struct {
	sync.Mutex
	passes    []Pass
	compiling time.Duration // since the last pass
}

var recording atomic.Pointer[recorder]

// Record returns the passes that run, on any goroutine, while f does. Each is waited for, to time it.
func Record(f func()) []Pass {
	r := &recorder{}
	defer recording.Store(recording.Swap(r))
	f()
	r.Lock()
	defer r.Unlock()
	return r.passes
}

func (r *recorder) prepare(p *plan, d *Device) {
	before, start := Compilations(), time.Now()
	if p.runners(d); Compilations() > before {
		r.Lock()
		defer r.Unlock()
		r.compiling += time.Since(start)
	}
}

func (r *recorder) run(j *job, p *pass, run runner) *ir.Fault {
	out := j.nodes[p.outputs[0]]
	record := Pass{Work: slices.Clone(p.work), Type: out.Type, Shape: out.Shape}
	touched := make([]int, len(p.buffers))
	for _, a := range p.kernel.Accesses {
		if elements := 1; a.Buffer >= 0 {
			for _, t := range a.Terms {
				elements *= p.kernel.Shape[t.Axis]
			}
			touched[a.Buffer] += elements * a.Bytes()
		}
	}
	for b, i := range p.buffers {
		bytes := j.nodes[i].Bytes()
		if touched[b] > 0 && (p.kernel.Lines.Order == ir.Each || !slices.Contains(p.outputs, i)) {
			bytes = min(bytes, touched[b])
		}
		if slices.Contains(p.outputs, i) {
			record.Written += bytes
		} else {
			record.Read += bytes
		}
	}
	j.device.sync()
	start := time.Now()
	fault := run(j.buffers, j.arguments)
	j.device.sync()
	record.Time = time.Since(start)
	r.Lock()
	defer r.Unlock()
	record.Compiling, r.compiling = r.compiling, 0
	r.passes = append(r.passes, record)
	return fault
}
