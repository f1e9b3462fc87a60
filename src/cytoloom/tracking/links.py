"""What a tracking method says about one pair of frames."""

from dataclasses import dataclass, field

from cytoloom.frames import Array


@dataclass(frozen=True)
class Links:
    """`pairs` (n, 2) holds (label before, label after). A label repeated in the first column has divided."""

    pairs: Array
    estimates: dict[str, float] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
