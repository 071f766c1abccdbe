package memory

import (
	"runtime/metrics"
	"testing"
	"time"
)

func read(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestOnlyRestlessWorkWithRoomIsEased(t *testing.T) {
	for name, c := range map[string]struct {
		cycles uint64
		free   int
		gogc   string
		eased  bool
	}{
		"restless":    {100, 1 << 40, "", true},
		"calm":        {1, 1 << 40, "", false},
		"little room": {100, 2 * roomy, "", false},
		"GOGC":        {100, 1 << 40, "100", false},
	} {
		t.Setenv("GOGC", c.gogc)
		for read("/gc/cycles/automatic:gc-cycles") < c.cycles {
			garbage = make([]byte, 4<<20)
		}
		before := read("/gc/gogc:percent")
		p := pacer{since: time.Now().Add(-time.Second), cycles: read("/gc/cycles/automatic:gc-cycles") - c.cycles}
		if p.look(c.free); (read("/gc/gogc:percent") > before) != c.eased {
			t.Errorf("%s: the percentage is %d", name, read("/gc/gogc:percent"))
		}
		if p.end(); read("/gc/gogc:percent") != before {
			t.Errorf("%s: the percentage stays at %d", name, read("/gc/gogc:percent"))
		}
	}
}

var garbage []byte
