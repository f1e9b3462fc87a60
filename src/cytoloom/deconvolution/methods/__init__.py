"""One module for each value of `deconvolve.method`.

`restore(observed, estimate, stack, floor, settings)` fills `estimate` for one tile. `stack` is a convolver.
"""
