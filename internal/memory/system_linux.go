package memory

import (
	"os"

	"golang.org/x/sys/unix"
)

func limits(heap heap) []State {
	s := system{os.DirFS("/"), os.Getenv}
	all := s.limits(heap.held)
	for _, l := range []struct {
		resource     int
		label, owner string
	}{{unix.RLIMIT_AS, "VmSize:", "ulimit -v"}, {unix.RLIMIT_DATA, "VmData:", "ulimit -d"}} {
		var limit unix.Rlimit
		if unix.Getrlimit(l.resource, &limit) == nil && limit.Cur < unlimited {
			// Go maps addresses in large steps and never gives them back. Those that are idle may lie in pieces.
			const step = 64 << 20
			unmapped := int(limit.Cur) - number(s.read("proc/self/status"), l.label)<<10 - step
			all = append(all, State{max(unmapped, min(unmapped, 0)+heap.idle/2), int(limit.Cur), l.owner})
		}
	}
	return all
}
