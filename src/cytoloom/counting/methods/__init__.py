"""One module for each value of `mosquito.method`.

`detector(settings)` returns a function from an RGB picture to each mosquito's x, y, length and confidence.
"""
