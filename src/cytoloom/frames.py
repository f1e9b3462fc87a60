"""The types that the steps hand to each other."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]

# Size of a voxel along z, y and x, in micrometres. Voxel (k, j, i) has its centre at (k, j, i) * voxel.
type Voxel = tuple[float, float, float]


@dataclass(frozen=True)
class LabelFrame:
    """One time point's cells: 0 is the background, and labels need not be consecutive."""

    labels: Array
    voxel: Voxel
