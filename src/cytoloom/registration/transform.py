"""The map from one frame's micrometres to the next frame's."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from cytoloom.frames import Array

_INVERSE_STEPS = 12


@dataclass(frozen=True, eq=False)
class Transform:
    """An affine map of z, y, x points, plus an optional smooth displacement.

    A point p goes to `matrix @ p + shift + sum(weights[k] * exp(-|p - knots[k]|^2 / (2 reach_um^2)))`.
    Where `failure` gives a reason, the pair could not be registered and must stay unlinked.
    `landmarks` counts the cell pairs that the map rests on, and `residual_um` is their median misfit.
    """

    matrix: Array = field(default_factory=lambda: np.eye(3))
    shift: Array = field(default_factory=lambda: np.zeros(3))
    knots: Array = field(default_factory=lambda: np.empty((0, 3)))
    weights: Array = field(default_factory=lambda: np.empty((0, 3)))
    reach_um: float = 1.0
    landmarks: int = 0
    residual_um: float | None = None
    failure: str | None = None

    def __call__(self, points: Array) -> Array:
        """Where points (n, 3) of the earlier frame lie in the later one."""
        return points @ self.matrix.T + self.shift + self._bend(points)

    def inverse(self, points: Array) -> Array:
        """Where points (n, 3) of the later frame lay in the earlier one."""
        back = np.linalg.inv(self.matrix).T
        earlier = (points - self.shift) @ back
        for _ in range(_INVERSE_STEPS if len(self.knots) else 0):
            earlier = (points - self.shift - self._bend(earlier)) @ back
        return earlier

    @property
    def failed(self) -> bool:
        return self.failure is not None

    @property
    def turn_degrees(self) -> float:
        """The turn about z, from x towards y."""
        (yy, yx), (xy, xx) = self.matrix[1:, 1:]
        return float(np.degrees(np.arctan2(yx - xy, yy + xx)))

    @property
    def z_stretch(self) -> float:
        return float(np.linalg.norm(self.matrix[:, 0]))

    @property
    def lateral_stretch(self) -> float:
        """The mean stretch of lengths in the y, x plane."""
        return float(np.sqrt(np.linalg.norm(np.cross(self.matrix[:, 1], self.matrix[:, 2]))))

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and numbers, as stored in transforms.json."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return {name: np.asarray(value).tolist() for name, value in values.items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        values: dict[str, Any] = stored | {"shift": np.array(stored["shift"])}
        values.update({name: np.reshape(stored[name], (-1, 3)) for name in ("matrix", "knots", "weights")})
        return cls(**values)

    def _bend(self, points: Array) -> Array | float:
        return bumps(points, self.knots, self.reach_um) @ self.weights if len(self.knots) else 0.0


def bumps(points: Array, knots: Array, reach: float) -> Array:
    """The Gaussian weight (points, knots) of each knot at each point."""
    squared = (points**2).sum(1)[:, None] - 2 * points @ knots.T + (knots**2).sum(1)
    return np.exp(squared / (-2 * reach**2))


def similarity(start: Array, end: Array, weight: Array, scaled: bool = True) -> Transform:
    """The turn, shift and, if `scaled`, even growth that best carry weighted points onto others."""
    origin, goal = (np.average(points, axis=0, weights=weight) for points in (start, end))
    cross = (end - goal).T * weight @ (start - origin)
    # Points in a plane or on a line leave the turn open: keep z as it was.
    cross[0, 0] += 1e-3 * np.abs(cross).max()
    left, stretch, right = np.linalg.svd(cross)
    proper = np.array([1, 1, np.linalg.det(left @ right)])
    matrix = left * proper @ right
    if scaled:
        matrix *= stretch @ proper / (weight @ (start - origin) ** 2).sum()
    return Transform(matrix, goal - matrix @ origin)
