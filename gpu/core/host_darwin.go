package core

import "golang.org/x/sys/unix"

func physicalMemory() int {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 1 << 40 // refuse only the absurd
	}
	return int(bytes)
}

func wantHugePages([]byte) {}
