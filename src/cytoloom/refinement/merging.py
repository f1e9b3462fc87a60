"""Join the pieces of broken cells: m-LCuts on a graph whose nodes are whole segments."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.lcuts.collinearity import in_line
from cytoloom.lcuts.graph_cuts import recursive_cuts, symmetric
from cytoloom.refinement.evidence import evidence_of_one, junction
from cytoloom.refinement.survey import Norm

# In cell radii. Wang's sigma_D of 5 voxels is 1.25 radii.
_SIGMA_D = 1.25
_CAP_REACH = 3.0
_CONVINCING = 5


def merge(caps: Array, suspect: Array, faces_of: Callable[[int], Array], norm: Norm) -> Array:
    """The cell of each segment, given the centres (n, 2, 3) of its tube's caps and its surface on demand."""
    pairs = (
        KDTree(caps.reshape(-1, 3)).query_pairs(
            _CAP_REACH * norm.reach * norm.radius + max(norm.voxel), output_type="ndarray"
        )
        // 2
    )
    pairs = np.unique(pairs[(pairs[:, 0] != pairs[:, 1]) & suspect[pairs].any(axis=1)], axis=0)
    pairs = pairs[in_line(caps[pairs[:, 0]], caps[pairs[:, 1]], norm.radius)]
    weight = np.array(
        [_affinity(faces_of(first), faces_of(second), norm) for first, second in pairs.tolist()]
    )
    weights = symmetric(pairs[weight > 0], weight[weight > 0], len(caps))

    def is_one_cell(rows: Array) -> bool:
        # A crumb may fit each of two cells, and must not tie them together.
        if len(rows) == 2:
            return True
        pending = set(rows.tolist())
        joined = [max(pending, key=lambda row: len(faces_of(row)))]
        whole = faces_of(joined[0])
        while pending := pending - set(joined):
            row = max(pending, key=lambda row: weights[joined][:, [row]].sum())
            meeting = junction(whole, faces_of(row), norm)
            if meeting is None or evidence_of_one(meeting, norm) < _CONVINCING:
                return False
            whole = np.concatenate(meeting.outer())
            joined.append(row)
        return True

    return recursive_cuts(weights, is_one_cell)


def _affinity(first: Array, second: Array, norm: Norm) -> float:
    meeting = junction(first, second, norm)
    if meeting is None or (evidence := evidence_of_one(meeting, norm)) < _CONVINCING:
        return 0.0
    return evidence * float(np.exp(-((meeting.gap * min(norm.voxel) / (_SIGMA_D * norm.radius)) ** 2)))
