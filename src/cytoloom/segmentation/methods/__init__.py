"""One module for each value of `segment.method`.

`segment(image, voxel, settings) -> Segmentation` labels one stack.
"""
