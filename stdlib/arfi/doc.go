// Package arfi measures the stiffness of tissue from the ultrasound echoes of a shear wave, by the method of
// "Scanning-mode 2D Acoustic Radiation Force Impulse (s2D-ARFI) Imaging Based on GPU Acceleration" (Wang et al., 2014).
//
// A push launches a shear wave, and a few lines beside it are imaged again and again. That is one box: RF data of the
// shape (lines, frames, samples), with the line nearest the push first. Any axes before those are a batch of boxes.
// [Measure] gives each box's modulus. Its stages can be called alone, and all take the same [Options]:
//
//	shifts, _ := Track(Analytic(rf), o)
//	traces := Spline(LowPass(Motion(shifts, o), o), o)
//	speeds := Radon(traces, o)
//	moduli := Gate(Modulus(speeds, o), Quality(traces, speeds, o), o)
//
// [MeasureField] gives the speed at each depth of a whole displacement field, and [MapField] at each place. [Displacements] makes
// such a field from beamformed channels. [Simulate] and [SimulateChannels] make data of known stiffness.
//
// Float32, complex64 and integers of up to 16 bits are worked on in single precision, and all else in double: for
// double precision from int16, pass rf.As(gpu.Float64). Frequencies are in Hz, lengths in mm, displacements in µm,
// speeds in m/s and moduli in kPa. An invalid result is NaN. In a stage, a mistake in the call panics with a [*gpu.Error].
//
// Departures from the paper:
//   - It gives no frequencies, windows or filter. The defaults are this package's own.
//   - The Radon sum is of the particle velocity by default. The paper's [Displacement] fails inside a stiff lesion.
//   - Each frame has its own analytic signal, where the paper transforms all frames as one vector.
//   - The coarse lag is the peak of the normalised correlation, since the plain peak slips by whole cycles.
//   - The zero of the phase is found on a parabola through three lags, which halves the error on measured RF.
//   - The Radon sum searches a range of speeds, not every start and end, and refines its peak by a parabola.
//   - A box whose lines do not show the same wave is invalid. The paper has no such gate.
package arfi
