package input

import (
	"os"
	"strconv"
	"strings"
)

// mappedMemory returns the address space that the process already uses.
func mappedMemory() int64 { return firstNumber("/proc/self/statm") * int64(os.Getpagesize()) }

func firstNumber(file string) int64 {
	text, _ := os.ReadFile(file)
	word, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	n, _ := strconv.ParseInt(word, 10, 64)
	return n
}
