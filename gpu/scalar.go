package gpu

// Scalar returns a Go number as an array with no axes, to stand on the left of an operation: 1 - a is Scalar(1).Sub(a).
// There it counts as the number would on the right: it goes with any device, and does not widen a.
func Scalar(number any) *Array {
	o := operandOf(number)
	if o.node != nil {
		failf("Scalar wants a number, have an array")
	}
	e, a := o.on(cpu.core(), o.dtype).Element(), cpu.empty(o.dtype)
	a.core().Write(e[:o.dtype.Size()])
	a.core().StandFor(number)
	return a
}
