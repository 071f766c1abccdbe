package guard

import (
	"math"

	"golang.org/x/sys/unix"
)

func physicalMemory() uint64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	return (info.Totalram + info.Totalswap) * uint64(info.Unit)
}
