package input

// mappedMemory returns the address space that the process already uses, which macOS does not limit.
func mappedMemory() int64 { return 0 }
