"""Link walled cells by growing matches outward through the cell graph (Mkrtchyan 2017, 2.3)."""

import numpy as np

from cytoloom.frames import Array
from cytoloom.registration.cell_graph import CellGraph, describe
from cytoloom.registration.methods.landmarks import align
from cytoloom.registration.search import outer_layers
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.spreading import Matches, match, spread
from cytoloom.registration.transform import Transform
from cytoloom.tracking.graph_families import families
from cytoloom.tracking.links import Links
from cytoloom.tracking.settings import TrackSettings

__all__ = ["describe", "link"]

# Cells are linked only where their neighbours fit the map at least this well on average.
_LEAST_SUPPORT = 0.15
_NOTABLE_SHARE = 0.15
_UNALIGNED = (
    "their cells do not line up and are left unlinked. Use register.method=landmarks, or a parents table."
)
_PARTLY_ALIGNED = (
    "cells lie where the frames do not line up, and are left unlinked. Name a few of their parents."
)


def link(
    before: CellGraph, after: CellGraph, transform: Transform | None, fixed: Array, settings: TrackSettings
) -> Links:
    """Without a transform, the pair is registered here. `fixed` holds (label before, label after) rows."""
    transform = transform or align(before, after, RegisterSettings(), fixed[:, ::-1])
    if transform.failed:
        return Links(fixed, flags=[f"they are left unlinked: {transform.failure}."])
    flags = []
    matches = _matches(before, after, transform, fixed)
    if matches.is_long_gap and not matches.convincing and (layers := outer_layers(before, after)):
        before, after = layers
        matches = _matches(before, after, transform, fixed)
        flags.append(
            f"the tissue grew {transform.lateral_stretch:.1f} times in length, so only L1 is linked."
        )
    known = before.pair_rows(after, fixed)
    if not matches.beyond_chance and not len(fixed):
        return Links(fixed, flags=[_UNALIGNED])

    pairs = families(before, after, matches, known)
    pairs = pairs[~before.is_outside[pairs[:, 0]] & ~after.is_outside[pairs[:, 1]]]
    trusted = (matches.support > _LEAST_SUPPORT) & matches.beyond_chance
    trusted[before.neighbours[known[:, 0]]] = True
    kept = pairs[trusted[pairs[:, 0]]]
    if len(pairs) - len(kept) > _NOTABLE_SHARE * len(pairs):
        flags.append(f"{len(pairs) - len(kept)} {_PARTLY_ALIGNED}")
    return Links(
        np.stack([before.moments.label[kept[:, 0]], after.moments.label[kept[:, 1]]], axis=1), flags=flags
    )


def _matches(before: CellGraph, after: CellGraph, transform: Transform, fixed: Array) -> Matches:
    """A stiff map is right only in places. Its best matches are the seeds."""
    known = before.pair_rows(after, fixed)
    seeds = match(before, after, transform, transform(before.moments.centre), known)
    return spread(before, after, transform, seeds.target, seeds.weight, True, known)
