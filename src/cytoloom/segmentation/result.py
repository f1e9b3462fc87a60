"""What every segmentation method returns."""

from dataclasses import dataclass, field
from typing import Any

from cytoloom.frames import Array

ONLY_NOISE = "Nothing as large as a cell stands out from the noise, so the frame has no cells."


@dataclass(frozen=True)
class Segmentation:
    """Labels on the input's grid, with what is needed to judge them."""

    labels: Array
    confidence: Array | None = None  # indexed by label: the chance that the object is one whole cell
    evidence: Array | None = None  # uint8 image, on the same grid, of what the method saw
    estimates: dict[str, Any] = field(default_factory=dict)  # by the setting that overrides each
    flags: list[str] = field(default_factory=list)  # reasons for distrust, as sentences
