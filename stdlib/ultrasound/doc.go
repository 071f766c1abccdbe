// Package ultrasound makes pictures of the channel data that research scanners save: the echoes of each element of the probe.
//
// Channel data have the axes (samples, elements, transmissions), and are real RF, also band-pass sampled, or complex IQ.
// A [Setup] says how they were recorded. [Read] takes both from a file, and [Simulate] makes them from scatterers.
// [Beamform] gives complex images, which [BMode] turns into pictures and [Doppler] into flow.
//
// Frequencies are in Hz, times in s, lengths in mm, angles in degrees and speeds in m/s. Lateral places count from the array's
// centre towards its last element, and depths from that centre. Work is in single precision.
package ultrasound
