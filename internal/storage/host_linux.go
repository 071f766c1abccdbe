package storage

func physicalMemory() int {
	kib, ok := readNumber("/proc/meminfo", "MemTotal:")
	if !ok {
		return 1 << 40 // no /proc: refuse only the absurd
	}
	return kib << 10
}
