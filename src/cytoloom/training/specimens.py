"""Random arrangements of cells for training, scaled so that most cells are 0.7 to 1.05 um wide."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from cytoloom.frames import Array
from cytoloom.geometry.rods import Rods
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.simulation.swarm import settle_swarm

# Growing a colony costs more than imaging it, so each is used many times, turned and scaled.
_COLONIES = 140
_CHAMBER = 13.0


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_specimen(
    rng: np.random.Generator, extent: Array, colony: bool, aspect: float | None = None
) -> Rods:
    """A colony or a swarm in a field of the given extent. `aspect` fixes the usual length over width."""
    if colony:
        rods = _colony(int(rng.integers(_COLONIES if aspect is None else 12)), aspect)
    else:
        rods = _swarm(rng, aspect)
    packing = rng.uniform(0.78, 1.0) if rng.random() < 0.6 else rng.uniform(0.95, 1.04)
    if rng.random() < 0.08:
        packing = rng.uniform(0.6, 0.8)
    width = rng.uniform(0.72, 1.05) if rng.random() < 0.85 else log_uniform(rng, 0.48, 1.7)
    scale = width / packing
    axis = rods.axis * scale
    if rng.random() < 0.15:
        # Blunt poles, pressed into their neighbours.
        tips = axis[:, -1] - axis[:, 0]
        tips *= rng.uniform(0, 0.1) / (np.linalg.norm(tips, axis=1, keepdims=True) + 0.2)
        axis = axis + np.linspace(-1, 1, axis.shape[1])[:, None] * tips[:, None]

    top = np.quantile(axis[..., 0], 0.9)
    lowest = extent[0] / 2 - rng.uniform(0, 1.2)
    height = lowest if rng.random() < 0.5 else rng.uniform(lowest, max(lowest, top - extent[0] / 3))
    if not colony:
        height -= rng.uniform(0, 1.5) * (rng.random() < 0.4)
    focus = np.array([height, *rng.normal(0, 1.3, 2)])
    turn = Rotation.from_rotvec([rng.uniform(0, 2 * np.pi), 0, 0])
    if rng.random() < 0.2:
        turn = Rotation.from_rotvec([0, *rng.normal(0, 0.5, 2)]) * turn
    axis = (axis - focus) @ turn.as_matrix().T + extent / 2

    kept = rng.random(len(axis)) < rng.choice([1, 0.8, 0.4, 0.08, 0], p=[0.8, 0.07, 0.05, 0.04, 0.04])
    kept &= ((axis > -2) & (axis < extent + 2)).all(axis=2).any(axis=1)
    return Rods(np.arange(1, kept.sum() + 1), axis[kept], rods.radius[kept] * width)


def _strain(rng: np.random.Generator, division_length: float, aspect: float | None) -> Strain:
    """A strain 1 um wide."""
    cocci = float(rng.choice([0, 0.4, 1], p=[0.8, 0.13, 0.07]))
    if aspect is not None:
        division_length, cocci = aspect * rng.uniform(1.2, 1.6), float(aspect < 1.3)
    return Strain(
        width=1,
        division_length=division_length,
        curvature=rng.choice([0, 0.4, 1.3], p=[0.55, 0.3, 0.15]) / division_length,
        cocci=cocci,
        coccus_width=rng.uniform(0.95, 1.15 if cocci == 1 else 1.6),
        width_spread=rng.uniform(0, 0.09),
        growth_spread=rng.uniform(0.08, 0.25),
        division_spread=rng.uniform(0.04, 0.16),
        settling=log_uniform(rng, 0.002, 0.06),
    )


@cache
def _colony(seed: int, aspect: float | None) -> Rods:
    rng = np.random.default_rng(seed)
    strain = _strain(rng, log_uniform(rng, 2.9, 7), aspect)
    cell_volume = strain.cocci * 0.6 + (1 - strain.cocci) * 0.5 * strain.division_length
    cells = min(int(0.62 * _CHAMBER**2 * rng.uniform(2.5, 8) / cell_volume), 1100)
    chamber = _CHAMBER if rng.random() < 0.8 else np.inf
    return next(grow_colony(strain, cells, seed, founders=int(rng.integers(5, 20)), chamber=chamber)).rods


def _swarm(rng: np.random.Generator, aspect: float | None) -> Rods:
    strain = _strain(rng, rng.uniform(7, 15) if rng.random() < 0.6 else rng.uniform(2.5, 7), aspect)
    side, height = 18, rng.uniform(0.8, 3) if rng.random() < 0.6 else rng.uniform(3, 7)
    cell_volume = strain.cocci * 0.6 + (1 - strain.cocci) * 0.55 * strain.division_length
    cells = min(int(side**2 * height * rng.uniform(0.15, 0.75) / cell_volume) + 1, 900)
    tilt, raft = log_uniform(rng, 0.04, 0.25 * height), log_uniform(rng, 1, 7)
    return settle_swarm(
        strain, cells, int(rng.integers(2**31)), side=side, height=height, tilt=tilt, raft=raft
    )
