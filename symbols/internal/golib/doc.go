// Package golib registers the symbols of the Go library. Its other files are generated.
package golib
