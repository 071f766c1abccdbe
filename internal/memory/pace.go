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
	objects  = 8192                  // of the mean size, that such work may leave between two collections,
	roomy    = 192 << 20             // and the most bytes: so a loop over small arrays stays small
	restless = 50 * time.Millisecond // between two collections, below which it is given that room
	usual    = 100                   // the collector's percentage
)

var paced struct {
	sync.Mutex
	by *pacer // the last to change the percentage
}

// A tally is the collections so far that nobody asked for, the allocations with their bytes, and the bytes that are live.
type tally struct{ cycles, count, bytes, live int }

func readTally() tally {
	samples := []metrics.Sample{{Name: "/gc/cycles/automatic:gc-cycles"}, {Name: "/gc/heap/allocs:objects"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return tally{int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64()), int(samples[2].Value.Uint64()), int(samples[3].Value.Uint64())}
}

// A pacer lets the collector rest during one piece of work, unless the user has set GOGC.
type pacer struct {
	since time.Time
	last  tally
	eased bool
}

// look is told how much more memory the process may take.
func (p *pacer) look(now tally, free int) {
	cycles := now.cycles - p.last.cycles
	often := !p.since.IsZero() && cycles > 1 && time.Since(p.since) < time.Duration(cycles)*restless
	room := min((now.bytes-p.last.bytes)/max(now.count-p.last.count, 1)*objects, roomy)
	p.since, p.last = time.Now(), now
	if p.eased = (p.eased || often) && free > 8*roomy && os.Getenv("GOGC") == ""; !p.eased {
		p.end()
		return
	}
	paced.Lock()
	defer paced.Unlock()
	paced.by = p
	debug.SetGCPercent(max(usual, usual*room/max(now.live, 4<<20)))
}

func (p *pacer) end() {
	paced.Lock()
	defer paced.Unlock()
	if paced.by == p {
		paced.by = nil
		debug.SetGCPercent(usual)
	}
}
