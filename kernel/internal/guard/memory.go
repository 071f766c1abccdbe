package guard

import (
	"fmt"
	"reflect"
	"sync"
)

var mapLocks [61]sync.Mutex

// LockMap locks a map for one operation, and returns the lock.
// The runtime ends the process when it sees two goroutines in a map, and that cannot be recovered from.
func LockMap(m reflect.Value) *sync.Mutex {
	lock := &mapLocks[m.Pointer()%uintptr(len(mapLocks))]
	lock.Lock()
	return lock
}

var memory = sync.OnceValue(physicalMemory)

// CheckSize returns an error if count values of a size are more than the machine can hold.
// The runtime would end the process instead.
func CheckSize(count int64, size uintptr) error {
	if bytes := float64(count) * float64(size); bytes > float64(memory()) {
		return fmt.Errorf("out of memory: %.4g GB is asked for, and this machine has %.4g GB", bytes/1e9, float64(memory())/1e9)
	}
	return nil
}
