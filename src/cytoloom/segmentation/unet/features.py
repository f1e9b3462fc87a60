"""What the learned judges see of pieces and of pairs of pieces. Lengths are in cell radii."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.segmentation.unet import pieces as column
from cytoloom.segmentation.unet.network import AXIS_UNIT
from cytoloom.segmentation.unet.pieces import Pieces

_ROWS, _COLUMNS = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
# The network scales the direction's off-diagonal terms, so that a plain dot product compares two.
_OFF_DIAGONAL = np.array([1, 1, 1, 1.4, 1.4, 1.4])


@dataclass(frozen=True)
class Population:
    """The usual cell of this image, which the network, seeing only a few micrometres, cannot know."""

    log_radius: float
    length: float
    brightness: float
    core: float
    long_length: float
    roundest: float  # how little of a direction the roundest cells have: near 0 only if there are cocci

    @classmethod
    def of(cls, pieces: Pieces) -> Population:
        mean = pieces.sums / pieces.sums[:, :1]
        length = _extent(mean)[0]

        def quantile(values: Array, share: float = 0.5) -> float:
            return float(
                np.quantile(values, share, weights=pieces.sums[:, column.CORE], method="inverted_cdf")
            )

        return cls(
            quantile(mean[:, column.LOG_RADIUS]),
            quantile(length),
            quantile(mean[:, column.BRIGHTNESS]),
            quantile(mean[:, column.CORE]),
            quantile(length, 0.85),
            quantile(_norm(mean[:, column.DIRECTION]), 0.12),
        )


def piece_features(sums: Array, peak: Array, usual: Population) -> Array:
    mean = sums / sums[:, :1]
    radius = _radius(mean)
    length, thickness = _extent(mean)
    centre_spread = mean[:, column.CENTRE_SQUARE] - np.square(_centre(mean)).sum(axis=1)
    volume = sums[:, column.COUNT] / (np.pi * radius**3)
    return np.column_stack(
        [
            np.log(volume),
            np.log1p(length),
            np.tanh(np.log((length + 2) / (usual.length + 2))),
            np.tanh(2 * np.log((length + 2) / (usual.long_length + 2))),
            np.log(volume / (length + 4 / 3)),
            thickness,
            np.sqrt(centre_spread.clip(0)) / radius,
            _norm(mean[:, column.TO_CENTRE]),
            _norm(mean[:, column.DIRECTION]),
            mean[:, column.DIRECTION][:, 0],
            np.sqrt(mean[:, column.REACH]) / radius,
            np.sqrt(mean[:, column.AT_EDGE]),
            mean[:, column.LOG_RADIUS] - usual.log_radius,
            mean[:, [column.INSIDE, column.MASK, column.CORE]],
            peak,
            _log_brightness(mean, usual),
        ]
    )


def population_features(usual: Population, rows: int) -> Array:
    values = [
        usual.log_radius,
        np.log1p(usual.length),
        np.log1p(usual.long_length),
        usual.core,
        usual.roundest,
    ]
    return np.broadcast_to(values, (rows, len(values)))


def meeting_features(first: Array, second: Array) -> Array:
    """How two pieces, given by their sums, lie and point relative to each other."""
    first, second = first / first[:, :1], second / second[:, :1]
    radius = (_radius(first) + _radius(second)) / 2
    offset = second[:, column.VOTE] - first[:, column.VOTE]
    distance = _norm(offset)
    towards = offset / (distance[:, None] + 1e-3)
    line = towards[:, _ROWS] * towards[:, _COLUMNS] * _OFF_DIAGONAL
    one, other = first[:, column.DIRECTION], second[:, column.DIRECTION]
    pulls = _dot(first[:, column.TO_CENTRE], towards), -_dot(second[:, column.TO_CENTRE], towards)
    in_line = _dot(one, line), _dot(other, line)
    return np.column_stack(
        [
            np.log1p(distance / radius),
            np.log1p(_norm(_centre(first) - _centre(second)) / radius),
            np.minimum(*pulls),
            np.maximum(*pulls),
            np.minimum(*in_line),
            np.maximum(*in_line),
            _dot(one, other) / (_norm(one) * _norm(other) + 0.02),
        ]
    )


def pair_features(pieces: Pieces, usual: Population, rows: Array) -> Array:
    """For the given contacts: the contact, the smaller piece, the larger, their union and their meeting."""
    pairs, contact, saddle = pieces.pairs[rows], pieces.contact_sums[rows], pieces.saddle[rows]
    small, large = np.take_along_axis(pairs, np.argsort(pieces.sums[pairs, column.COUNT], axis=1), axis=1).T
    union = pieces.sums[small] + pieces.sums[large]
    alone = piece_features(pieces.sums, pieces.peak, usual).astype(np.float32)
    radius = _radius(union / union[:, :1])
    faces, weight = contact[:, [column.FACES]], contact[:, [column.WEIGHT]]
    parts = [
        np.log(faces[:, 0] / radius**2),
        np.log(faces[:, 0] / pieces.sums[small, column.COUNT] ** (2 / 3)),
        np.log(weight[:, 0] / radius**2 + 1e-3),
        contact[:, [column.FACE_MASK, column.FACE_CORE, column.VOTE_GAP]] / faces,
        contact[:, column.WEIGHTED_GAP :] / weight,
        saddle,
        saddle / np.minimum(pieces.peak[small], pieces.peak[large]),
        alone[small],
        alone[large],
        np.abs(alone[small, -1] - alone[large, -1]),
        piece_features(union, np.maximum(pieces.peak[small], pieces.peak[large]), usual),
        meeting_features(pieces.sums[small], pieces.sums[large]),
        population_features(usual, len(pairs)),
    ]
    return np.column_stack([part.astype(np.float32, copy=False) for part in parts])


def _radius(mean: Array) -> Array:
    return AXIS_UNIT * np.exp(mean[:, column.LOG_RADIUS])


def _centre(mean: Array) -> Array:
    return mean[:, column.VOTE] + column.CENTRE_VOXELS * mean[:, column.TO_CENTRE]


def _extent(mean: Array) -> tuple[Array, Array]:
    """Length and thickness of the cloud of votes, from the largest eigenvalue of its covariance."""
    vote = mean[:, column.VOTE]
    zz, yy, xx, zy, zx, yx = (mean[:, column.VOTE_SQUARES] - vote[:, _ROWS] * vote[:, _COLUMNS]).T
    third = (zz + yy + xx) / 3
    zz, yy, xx = zz - third, yy - third, xx - third
    spread = np.sqrt((zz**2 + yy**2 + xx**2 + 2 * (zy**2 + zx**2 + yx**2)) / 6) + 1e-9
    determinant = zz * (yy * xx - yx**2) - zy * (zy * xx - yx * zx) + zx * (zy * yx - yy * zx)
    largest = third + 2 * spread * np.cos(np.arccos((determinant / (2 * spread**3)).clip(-1, 1)) / 3)
    radius = _radius(mean)
    return np.sqrt(12 * largest.clip(0)) / radius, np.sqrt((3 * third - largest).clip(0)) / radius


def _log_brightness(mean: Array, usual: Population) -> Array:
    return np.log((mean[:, column.BRIGHTNESS] / max(usual.brightness, 1e-12)).clip(0.02, 20))


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->i", first, second)


def _norm(vectors: Array) -> Array:
    return np.sqrt(_dot(vectors, vectors))
