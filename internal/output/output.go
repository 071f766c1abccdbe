// Package output carries rich output, warnings and the names of input files from library code to whoever runs a notebook.
// In a compiled program nobody listens, and every function here does nothing.
package output

import "sync/atomic"

// A Bundle holds one thing in several forms, keyed by MIME type. Text is a string, a binary form such as image/png
// is a []byte, and a JSON form is any value that encoding/json accepts. It should always hold text/plain.
type Bundle = map[string]any

// A Display is one rich output of a cell.
type Display struct {
	Data, Metadata Bundle
	ID             string // names the output for later updates; may be empty
	Update         bool   // replace the outputs that have this ID, and add none
}

// A Sink receives what library code reports. Its methods are called from any goroutine.
type Sink interface {
	Display(Display)
	Warn(text string)
	Input(path string)
}

var sink atomic.Pointer[Sink]

// SetSink makes s the sink of the whole process, until restore is called.
func SetSink(s Sink) (restore func()) {
	old := sink.Swap(&s)
	return func() { sink.Store(old) }
}

// Send passes d to the running cell.
func Send(d Display) {
	if s := sink.Load(); s != nil {
		(*s).Display(d)
	}
}

// Publish adds an output to the running cell.
func Publish(data Bundle) { Send(Display{Data: data}) }

var listener atomic.Pointer[func(string)]

// Overhear makes hear the one function that is told of each warning besides the sink, until stop is called.
func Overhear(hear func(text string)) (stop func()) {
	listener.Store(&hear)
	return func() { listener.CompareAndSwap(&hear, nil) }
}

// Warn shows one line of warning under the running cell.
func Warn(text string) {
	if hear := listener.Load(); hear != nil {
		(*hear)(text)
	}
	if s := sink.Load(); s != nil {
		(*s).Warn(text)
	}
}

// RecordInput notes that a file, or a folder of files, was read, for the provenance of the results.
func RecordInput(path string) {
	if s := sink.Load(); s != nil {
		(*s).Input(path)
	}
}
