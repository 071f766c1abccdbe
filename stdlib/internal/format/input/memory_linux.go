package input

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

// physicalMemory returns the machine's memory, or less if a container or a Slurm job allows less.
func physicalMemory() int64 {
	least := int64(math.MaxInt64)
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		least = int64(info.Totalram) * int64(info.Unit)
	}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || parts[1] != "" && parts[1] != "memory" {
			continue
		}
		for dir := path.Clean("/" + parts[2]); ; dir = path.Dir(dir) {
			for _, name := range []string{"memory.max", "memory.limit_in_bytes"} {
				if n := firstNumber(path.Join("/sys/fs/cgroup", parts[1], dir, name)); n > 0 {
					least = min(least, n)
				}
			}
			if dir == "/" {
				break
			}
		}
	}
	return least
}

// mappedMemory returns the address space that the process already uses.
func mappedMemory() int64 { return firstNumber("/proc/self/statm") * int64(os.Getpagesize()) }

func firstNumber(file string) int64 {
	text, _ := os.ReadFile(file)
	word, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	n, _ := strconv.ParseInt(word, 10, 64)
	return n
}
