package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
)

// windUp is what the next signal calls, if the command can stop by itself.
var windUp atomic.Pointer[context.CancelFunc]

// handleSignals makes Ctrl-C, SIGTERM and SIGHUP remove unfinished files before they end the program.
func handleSignals() {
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

// interruptsCells is set by a kernel, for which Ctrl-C ends only the running cell.
var interruptsCells atomic.Bool

// interruptible returns a context that the first signal cancels. A second ends the program at once.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	windUp.Store(&cancel)
	return ctx, cancel
}
