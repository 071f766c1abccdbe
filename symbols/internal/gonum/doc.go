// Package gonum registers the symbols of gonum and gonum/plot. Its other files are generated.
package gonum
