// Package progress carries the progress of long work, through its context, to whoever shows it.
package progress

import (
	"context"
	"sync/atomic"
	"time"
)

// An Update is the state of one task.
type Update struct {
	ID          int64  // the same in every update of a task
	Label, Unit string // such as "level set" and "iterations"
	Done, Total int    // Total is 0 where it is not known
	Elapsed     time.Duration
	Finished    bool // set in the last update, even if Done is short of Total
}

type key struct{}

// With returns a context whose tasks report to listen. It is called at every step, so it must limit its own rate.
func With(ctx context.Context, listen func(Update)) context.Context {
	return context.WithValue(ctx, key{}, listen)
}

// A Task is work that one goroutine reports on.
type Task struct {
	listen func(Update)
	start  time.Time
	state  Update
}

var lastID atomic.Int64

// Start announces a task of total steps. The caller defers [Task.Finish].
func Start(ctx context.Context, label, unit string, total int) *Task {
	listen, _ := ctx.Value(key{}).(func(Update))
	t := &Task{listen, time.Now(), Update{ID: lastID.Add(1), Label: label, Unit: unit, Total: total}}
	t.Set(0)
	return t
}

// Set reports that done steps are complete.
func (t *Task) Set(done int) {
	t.state.Done, t.state.Elapsed = done, time.Since(t.start)
	if t.listen != nil {
		t.listen(t.state)
	}
}

// Finish reports that the task has ended.
func (t *Task) Finish() {
	t.state.Finished = true
	t.Set(t.state.Done)
}
