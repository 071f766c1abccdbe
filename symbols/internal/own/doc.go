// Package own registers the symbols of this module's gpu and stdlib packages. Its other files are generated.
package own
