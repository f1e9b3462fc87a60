"""Chan and Vese's level set for walls: it parts bright walls from dark cells."""

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import label
from skimage.morphology import remove_small_objects
from skimage.segmentation import chan_vese, expand_labels

from cytoloom.frames import Array

# In pixels: the reach over which brightness is evened out, a wall's half thickness, and a speck's area.
_EVENING, _WALL, _SPECK = 5, 4, 8


def level_set_cells(plane: Array, blur: float, stiffness: float, wall_bias: float) -> Array:
    """The dark phase's pieces, grown to the middle of the walls. `wall_bias` above 1 thickens walls."""
    smooth = ndimage.gaussian_filter(plane.astype(np.float32), blur)
    # Without this, one pair of phases cannot fit both the bright rim and the dim centre.
    contrast = smooth / ndimage.gaussian_filter(smooth, _EVENING) - 1
    start = (contrast - contrast.mean()) / contrast.std()
    walls = chan_vese(contrast, stiffness, lambda2=wall_bias, max_num_iter=30, init_level_set=start, dt=5)
    glow = ndimage.gaussian_filter(smooth, _WALL)
    tissue = ndimage.binary_fill_holes(glow > threshold_otsu(glow))
    cells = remove_small_objects(label(tissue & ~walls, connectivity=1), max_size=_SPECK)
    return expand_labels(cells, _WALL)
