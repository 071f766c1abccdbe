package memory

import "golang.org/x/sys/unix"

// limits gives the machine's size alone. macOS compresses and swaps, and tells of no amount that is free.
func limits(heap heap) []State {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return nil
	}
	return []State{{int(bytes) - heap.held, int(bytes), "this machine"}}
}
