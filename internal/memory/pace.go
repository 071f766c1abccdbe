package memory

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// A small heap is collected each time that it doubles, which a loop over arrays does in a few steps. A quarter of its time
// would go into marking the same objects, and into faulting in pages that were just given back.
const (
	roomy    = 192 << 20             // the garbage that such work may leave between two collections
	restless = 50 * time.Millisecond // between two collections, below which it is given that room
	usual    = 100                   // the collector's percentage
)

var paced struct {
	sync.Mutex
	by *pacer // the last to change the percentage
}

// A pacer lets the collector rest during one piece of work, unless the user has set GOGC.
type pacer struct {
	since  time.Time
	cycles uint64
	eased  bool
}

// look is told how much more memory the process may take.
func (p *pacer) look(free int) {
	samples := []metrics.Sample{{Name: "/gc/cycles/automatic:gc-cycles"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	cycles, live := samples[0].Value.Uint64(), int(samples[1].Value.Uint64())
	often := !p.since.IsZero() && cycles > p.cycles+1 && time.Since(p.since) < time.Duration(cycles-p.cycles)*restless
	p.since, p.cycles = time.Now(), cycles
	if p.eased = (p.eased || often) && free > 8*roomy && os.Getenv("GOGC") == ""; !p.eased {
		p.end()
		return
	}
	paced.Lock()
	defer paced.Unlock()
	paced.by = p
	debug.SetGCPercent(max(usual, usual*roomy/max(live, 4<<20)))
}

func (p *pacer) end() {
	paced.Lock()
	defer paced.Unlock()
	if paced.by == p {
		paced.by = nil
		debug.SetGCPercent(usual)
	}
}
