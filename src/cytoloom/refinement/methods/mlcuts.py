"""Masked collinear cuts (Wang 2021, 3.4), changing only what the objects' surfaces show to be wrong."""

from dataclasses import replace

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.refinement.clutter import least_volume, noise, specks
from cytoloom.refinement.objects import Objects
from cytoloom.refinement.settings import RefineSettings
from cytoloom.refinement.survey import survey

# Of the volume. Whoever asks only for merging has said that the mask is over-segmented.
_BROKEN_SHARE = {"sequential": 0.25, "merge": 0.05}
_SHATTERED = "The mask was in many ragged pieces, and has been regrouped as rods. Check the cells by eye."


def mend(
    labels: Array,
    voxel: Voxel,
    settings: RefineSettings,
    image: Array | None,
    confidence: Array | None,
    reach: float = 1.0,
) -> tuple[Array, dict[str, float], list[str]]:
    """Drop noise, merge and split, then drop the specks that are left. Untouched cells keep their labels.

    `reach` scales the longest edges of the graphs, as Wang's distLimit does.
    """
    objects = Objects(labels.copy(), voxel)
    names = objects.cells.label
    if len(names) == 0:
        return objects.labels, {}, []
    norm = survey(labels, objects.cells, voxel, settings.cell_width, vetted=confidence is not None)
    norm = replace(norm, reach=reach)
    trusted = names[:0] if confidence is None else names[confidence[names] >= settings.trusted_confidence]
    doubted = np.setdiff1d(names, trusted)
    if image is not None:
        noisy = noise(labels, objects.cells, image, objects.rows(doubted), settings.max_variation)
        objects.relabel(names[noisy], 0)
        doubted = np.setdiff1d(doubted, names[noisy])

    suspects, flags = objects.inspect(doubted.tolist(), norm), []
    if settings.mode == "automatic":
        large = set(names[objects.cells.volume > np.median(objects.cells.volume)].tolist())
        objects.merge(suspects - large, norm)
        objects.split(suspects & large & set(objects.cells.label.tolist()), norm)
    elif settings.mode == "split":
        objects.split(suspects, norm)
    else:
        # Joining first keeps the wedge that a slanted cut leaves from being split further.
        suspects = objects.merge(suspects, norm)
        if objects.regroup(suspects, labels, norm, _BROKEN_SHARE[settings.mode]):
            flags.append(_SHATTERED)
        elif settings.mode == "sequential":
            objects.merge(objects.inspect(objects.split(suspects, norm), norm), norm)

    min_volume = settings.min_volume
    if min_volume is None:
        min_volume = least_volume(norm.radius, labels.shape, voxel)
    small = objects.cells.label[specks(objects.cells, labels.shape, min_volume)]
    objects.relabel(np.setdiff1d(small, trusted) if settings.min_volume is None else small, 0)
    return objects.labels, {"refine.cell_width": 2 * norm.radius, "refine.min_volume": min_volume}, flags
