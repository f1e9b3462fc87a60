"""One series tracked after each of the four registrations that Mkrtchyan (2017) compares in 3.3.2."""

import networkx as nx
import numpy as np

from cytoloom.geometry.moments import moments
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.step import register
from cytoloom.registration.transform import Transform, similarity
from figures.studies.lineage_checks import Series

LANDMARKS, SEMI_AUTOMATED, MUTUAL_INFORMATION, UNREGISTERED = METHODS = (
    "landmarks",
    "semi-automated",
    "mutual information",
    "no registration",
)
HOW = (
    "All four go to the same tracker, in 3D, and only true links count. The semi-automated map is the "
    "similarity that fits six true pairs of cells, standing in for an expert's clicks. Mutual information "
    "starts with the tissues' centres together and goes from coarse to fine."
)
_CLICKS = 6


def lineages(series: Series) -> dict[str, nx.DiGraph]:
    transforms = {
        LANDMARKS: register(series.found, RegisterSettings(method="landmarks")),
        SEMI_AUTOMATED: _from_true_pairs(series),
        MUTUAL_INFORMATION: register(series.found, RegisterSettings(method="mutual_information")),
        UNREGISTERED: register(series.found, RegisterSettings(method="none")),
    }
    return {method: series.track(maps) for method, maps in transforms.items()}


def _from_true_pairs(series: Series) -> list[Transform]:
    """The pairs are cells that did not divide and that the field does not cut."""
    centres = {}
    for index, frame in enumerate(series.found):
        cells = moments(frame.labels, frame.voxel)
        whole = ((cells.start > 0) & (cells.stop < frame.labels.shape)).all(axis=1)
        for label, centre in zip(cells.label[whole], cells.centre[whole], strict=True):
            centres[index, series.matches.get((index, label))] = centre
    rng, transforms = np.random.default_rng(0), []
    for index in range(len(series.found) - 1):
        pairs = [
            (centres[earlier], centres[later])
            for earlier, later in series.truth.edges
            if earlier[0] == index
            and series.truth.out_degree(earlier) == 1
            and {earlier, later} <= centres.keys()
        ]
        if len(pairs) < _CLICKS:
            transforms.append(Transform(failure="too few cells are known in both"))
            continue
        start, end = rng.permutation(np.array(pairs))[:_CLICKS].swapaxes(0, 1)
        transforms.append(similarity(start, end, np.ones(_CLICKS)))
    return transforms
