package core

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
)

// Below this, asking the system costs more than it saves.
const checkedBytes = 64 << 20

func roomFor(bytes int) (free int, ok bool) {
	if bytes < checkedBytes {
		return 0, true
	}
	if free, _ = HostMemory(); bytes > free {
		debug.FreeOSMemory()
		free, _ = HostMemory()
	}
	return free, bytes <= free
}

// HostMemory returns the bytes that the process can still get, and those of the machine or container.
func HostMemory() (free, total int) {
	total = physicalMemory()
	free = total
	if available, ok := readNumber("/proc/meminfo", "MemAvailable:"); ok {
		swap, _ := readNumber("/proc/meminfo", "SwapFree:")
		free = (available + swap) << 10
	}
	// Containers and batch jobs are limited by a control group, of this process or above it.
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(strings.TrimSpace(string(groups)), "0::")
	for {
		if limit, ok := readNumber("/sys/fs/cgroup"+group+"/memory.max", ""); ok {
			used, _ := readNumber("/sys/fs/cgroup"+group+"/memory.stat", "anon ")
			free, total = min(free, limit-used), min(total, limit)
		}
		slash := strings.LastIndexByte(group, '/')
		if slash < 0 {
			return max(free, 0), total
		}
		group = group[:slash]
	}
}

// readNumber returns the integer that follows the first label in a file.
func readNumber(path, label string) (int, bool) {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), label)
	words := strings.Fields(rest)
	if len(words) == 0 {
		return 0, false
	}
	n, err := strconv.Atoi(words[0])
	return n, err == nil
}
