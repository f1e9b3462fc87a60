"""The deconvolve step: point spread functions and Richardson-Lucy."""
