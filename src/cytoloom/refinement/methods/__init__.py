"""One module for each value of `refine.method`.

`mend(labels, voxel, settings, image, confidence) -> (labels, estimates, flags)` mends one stack's labels.
"""
