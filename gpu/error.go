package gpu

import "fmt"

// An Error is what an array operation panics with.
type Error struct {
	Message string
	Cause   error // what led to it, such as a cancelled context; often nil
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

func failf(format string, args ...any) {
	panic(&Error{Message: "gpu: " + fmt.Sprintf(format, args...)})
}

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
