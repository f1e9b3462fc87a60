"""One module for each value of `reconstruct.method`.

`model_cells(runs, cells, voxel, settings, image) -> Modelled` gives each label a model and a surface.
"""
