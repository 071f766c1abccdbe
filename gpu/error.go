package gpu

import "fmt"

// An Error is what an array operation panics with.
type Error struct {
	Message string
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

func failf(format string, args ...any) { panic(&Error{"gpu: " + fmt.Sprintf(format, args...)}) }

// Try calls f and returns the [*Error] that it panics with, or nil. Other panics pass through.
func Try(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}
