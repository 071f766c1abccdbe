package guard

import (
	"math"

	"golang.org/x/sys/unix"
)

func physicalMemory() uint64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxUint64
	}
	return size
}
