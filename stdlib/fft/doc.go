// Package fft provides discrete Fourier transforms of any length, and convolution and the analytic signal through them.
//
// A transform runs along the given axes, or along all if none is given; the other axes are a batch. The forward
// transform is X[k] = Σ x[j]·exp(-2πi·jk/n), unscaled, and the inverse divides by n, as in NumPy.
//
// Float32, complex64 and integers of up to 16 bits are transformed in single precision, and everything else in double.
// Lengths with no prime factor above 13, or on CUDA 31, are the fastest; [FastLength] finds one. Others take two to four
// times as long. Real lines of even length take half the work. CUDA compiles a kernel the first time that it meets a length.
// As in package gpu, a mistake in a call panics with a [*gpu.Error].
package fft
