"""Convolution by FFT on a CPU, over twice as fast as with a general library."""
