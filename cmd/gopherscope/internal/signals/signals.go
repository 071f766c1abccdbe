// Package signals ends the program in good order.
package signals

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

// windUp is what the next signal calls, if the command can stop by itself.
var windUp atomic.Pointer[context.CancelFunc]

// Handle makes Ctrl-C, SIGTERM and SIGHUP remove unfinished files before they end the program.
func Handle() {
	endings := make(chan os.Signal, 2)
	signal.Notify(endings, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup keeps its meaning
		signal.Notify(endings, syscall.SIGHUP)
	}
	go func() {
		for s := range endings {
			if s == os.Interrupt && interruptsCells.Load() {
				continue
			}
			if cancel := windUp.Swap(nil); cancel != nil {
				(*cancel)()
				continue
			}
			atomicfile.Abandon()
			os.Exit(128 + int(s.(syscall.Signal)))
		}
	}()
}

var interruptsCells atomic.Bool

// Interrupts hands Ctrl-C to a kernel, for which it ends only the running cell.
func Interrupts() chan os.Signal {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	interruptsCells.Store(true)
	return interrupts
}

// Context returns a context that the first signal cancels. A second ends the program at once.
func Context() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	windUp.Store(&cancel)
	return ctx, cancel
}

// WhenOrphaned calls stop once the parent process has died, so that a killed server leaves no kernel holding the GPU.
func WhenOrphaned(stop func()) {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	stop()
}
