package memory

import (
	"runtime/debug"
	"testing"
	"time"
)

func percentage() int {
	now := debug.SetGCPercent(usual)
	debug.SetGCPercent(now)
	return now
}

func TestOnlyRestlessWorkOnLargeArraysIsEased(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(usual))
	for name, c := range map[string]struct {
		cycles, mean, free int
		gogc               string
		want               int
	}{
		"restless":     {1000, 1 << 20, 1 << 40, "", 400},
		"calm":         {2, 1 << 20, 1 << 40, "", usual},
		"small arrays": {1000, 1 << 10, 1 << 40, "", usual},
		"little room":  {1000, 1 << 20, 2 * roomy, "", usual},
		"GOGC":         {1000, 1 << 20, 1 << 40, "100", usual},
	} {
		t.Setenv("GOGC", c.gogc)
		p := pacer{since: time.Now().Add(-time.Second)}
		if p.look(tally{c.cycles, 100, 100 * c.mean, roomy / 4}, c.free); percentage() != c.want {
			t.Errorf("%s: the percentage is %d, want %d", name, percentage(), c.want)
		}
		if p.end(); percentage() != usual {
			t.Errorf("%s: the percentage stays at %d", name, percentage())
		}
	}
}
