"""Cells that lie flat: a colony one cell thick, and films of such layers (after Wang 2021, 2.2 and 2.4)."""

import numpy as np

from cytoloom.geometry.rods import Rods
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.mechanics import Bodies, relax

_GROWTH_A_STEP = 1.03


def monolayer(strain: Strain, cells: int, seed: int, *, founders: int = 4, chamber: float = np.inf) -> Rods:
    """Grow rods under a coverslip until there are `cells`. Their axes lie in z = 0, around y = x = 0."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, np.pi, founders)
    spread = min(0.45 * chamber, 1.2 * np.sqrt(founders))
    # Forces stay in the plane while every axis is at exactly one height, clear of the floor.
    centre = np.column_stack([np.full(founders, strain.width), rng.uniform(-spread, spread, (founders, 2))])
    direction = np.stack([np.zeros(founders), np.sin(angle), np.cos(angle)], axis=1)
    radius = strain.width / 2 * np.exp(rng.normal(0, strain.width_spread, founders))
    bodies = Bodies(np.arange(founders), centre, direction, 0 * direction, np.zeros(founders), radius)
    limit = strain.division_length * rng.uniform(0.7, 1.1, founders)
    while len(limit) < cells or bodies.half.min() < strain.division_length / 5 - strain.width / 2:
        bodies.half = (bodies.half + bodies.radius) * _GROWTH_A_STEP - bodies.radius
        mothers = np.flatnonzero(2 * (bodies.half + bodies.radius) > limit)[: max(cells - len(limit), 0)]
        born = np.append(mothers, len(limit) + np.arange(len(mothers)))
        origin = np.append(np.arange(len(limit)), mothers)
        bodies, limit = bodies.take(origin), limit[origin]
        reach = (bodies.half[born] + bodies.radius[born]) / 2
        bodies.centre[born] += (np.repeat([-1, 1], len(mothers)) * reach)[:, None] * bodies.direction[born]
        bodies.centre[:, 1:] += rng.normal(0, 0.01, (len(limit), 2))
        bodies.half[born] = np.maximum(reach - bodies.radius[born], 0)
        across = np.cross(bodies.direction[born], [1, 0, 0])
        bodies.bend[born] = across * rng.normal(0, strain.curvature, (len(born), 1))
        limit[born] = strain.division_length * np.exp(rng.normal(0, strain.division_spread, len(born)))
        relax(bodies, chamber / 2, sweeps=32)
    relax(bodies, chamber / 2, sweeps=200)
    bodies.label = np.arange(1, len(limit) + 1)
    return bodies.rods().moved(np.array([-strain.width, 0, 0]))


def layered_film(strain: Strain, layers: int, side: float, seed: int, *, cover: float = 0.7) -> Rods:
    """Square monolayers, `side` um wide, lying on each other from z = 0 up. Cells `cover` a share of each."""
    rng = np.random.default_rng(seed)
    cells = round(cover * side**2 / (0.66 * strain.division_length * strain.width))
    sheets = [
        monolayer(strain, cells, int(rng.integers(2**31)), founders=max(cells // 4, 1), chamber=side)
        for _ in range(layers)
    ]
    axis = np.concatenate([sheet.axis + np.array([n * strain.width, 0, 0]) for n, sheet in enumerate(sheets)])
    axis[..., 0] += rng.normal(0, 0.02 * strain.width, (len(axis), 1))
    return Rods(np.arange(1, len(axis) + 1), axis, np.concatenate([sheet.radius for sheet in sheets]))
