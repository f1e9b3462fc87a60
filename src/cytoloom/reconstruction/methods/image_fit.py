"""Fit rods to the labels, then correct each one's width and length against the image."""

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.image_fit.calibration import calibrate
from cytoloom.reconstruction.image_fit.patch import FADE, Patch
from cytoloom.reconstruction.image_fit.scene import Scene, brightness_of
from cytoloom.reconstruction.methods.rod import rod_meshes, rods_and_outlines
from cytoloom.reconstruction.models import Modelled, Models, resized
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.threads import in_threads

# In radii: the side of the box that the blur is estimated in, and that of the tiles that cells are fitted in.
_SAMPLE, _TILE = 26, 70
# A tile takes about 0.4 GB.
_MOST_TILES_AT_ONCE = 4
# The correction fades out between these mismatches, so that like frames get like sizes.
_GOOD, _POOR = 0.4, 0.6
_UNEXPLAINED = (
    "Blurred rods explain the image poorly, so cell sizes rest wholly or partly on the labels. "
    "Widths may be off by a tenth, and volumes by a quarter."
)


def model_cells(
    runs: Runs, cells: Moments, voxel: Voxel, settings: ReconstructSettings, image: Array | None
) -> Modelled:
    """Without an image, or in a stack too thin to hold a cell, the rods stay as the labels give them."""
    models, rods, meshes = rods_and_outlines(runs, cells, voxel)
    flags = []
    if image is not None and len(rods):
        radius = models.take(rods).usual_width / 2
        if (
            min(runs.shape) > 2
            and min(np.multiply(runs.shape, voxel)) > 2 * FADE * radius
            and radius > 1.5 * min(voxel)
        ):
            swelling, poles, trust = _corrections(models, rods, image, voxel, radius)
            models = resized(models, rods, trust * radius * swelling[rods], trust * radius * poles[rods])
            flags = [_UNEXPLAINED] if trust < 0.5 else []
    return Modelled(models, meshes + rod_meshes(models, rods), {}, flags)


def _corrections(
    models: Models, rods: Array, image: Array, voxel: Voxel, radius: float
) -> tuple[Array, Array, float]:
    """How far each cell's surface and, beyond that, its poles move out, in radii; and the trust in both."""
    brightness = brightness_of(models, image, voxel)
    low = models.axis.min(axis=1) - models.width[:, None] / 2
    high = models.axis.max(axis=1) + models.width[:, None] / 2
    centre = (low + high) / 2

    def scene_of(start: Array, stop: Array, membrane: float = 0, swelling: float = 0) -> tuple[Array, Scene]:
        start = np.maximum(np.floor((start - FADE * radius) / voxel), 0).astype(int)
        stop = np.minimum(np.ceil((stop + FADE * radius) / voxel) + 1, image.shape).astype(int)
        patch = Patch(image, voxel, start, stop, radius)
        rows = np.flatnonzero(((high > patch.origin) & (low < patch.end)).all(axis=1))
        return rows, Scene(patch, models.take(rows), brightness[rows], membrane, swelling)

    swelling, poles = np.zeros((2, len(centre)))
    # The most crowded box holds the most evidence.
    tree, reach = KDTree(centre[rods]), _SAMPLE * radius / 2
    candidates = tree.data[:: len(rods) // 200 + 1]
    middle = candidates[tree.query_ball_point(candidates, reach, p=np.inf, return_length=True).argmax()]
    near = rods[tree.query_ball_point(middle, reach, p=np.inf)]
    _, sample = scene_of(
        np.maximum(low[near].min(axis=0), middle - reach), np.minimum(high[near].max(axis=0), middle + reach)
    )
    if not sample.patch.data.any() or len(sample.patch.data) < 100:
        return swelling, poles, 0
    found = calibrate(sample)
    trust = float(np.interp(found.mismatch, [_GOOD, _POOR], [1, 0]))
    if not trust:
        return swelling, poles, 0

    span = np.ptp(centre[rods], axis=0) + radius
    tile = span / np.ceil(span / (_TILE * radius))
    tile_of = np.unique((centre[rods] - centre[rods].min(axis=0)) // tile, axis=0, return_inverse=True)[1]

    def fit_tile(number: int) -> None:
        own = rods[tile_of == number]
        rows, scene = scene_of(low[own].min(axis=0), high[own].max(axis=0), found.membrane, found.swelling)
        if scene.patch.data.any():
            if found.is_mixed:
                scene.fit_stains(found.blur)
            scene.fit_sizes(found.blur, found.caution)
        swelling[own], poles[own] = (
            part[np.searchsorted(rows, own)] for part in (scene.swelling, scene.poles)
        )

    in_threads(fit_tile, range(tile_of.max() + 1), _MOST_TILES_AT_ONCE)
    if found.membrane < 0.5:
        # Labels are seldom all much too thin. More likely the membranes hold some of the stain.
        swelling -= max(np.median(swelling[rods]) - 0.03, 0)
    return swelling, poles, trust
