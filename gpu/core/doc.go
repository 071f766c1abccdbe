// Package core is what lies under package gpu: memory, the graph of pending work, and the rules by which that becomes passes.
// It is not part of the stable API. A gpu.Array is an [Array] and a gpu.Device a [Device], under other methods.
//
// An operation makes a [Node] that names its operands, and [Hand] gives it to a user. Nothing is computed until a value
// is needed. Then the nodes that it needs become a plan: a few passes, each of which computes from stored arrays, element
// by element, all that leads to one that is stored next. Plans are kept by the graph's shape, and their code by its structure.
//
// Pending work stays bounded: see pending.go.
package core
