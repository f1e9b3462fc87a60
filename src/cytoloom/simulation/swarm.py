"""Cells that have settled rather than grown in place: long rods that cross, and rafts."""

import numpy as np

from cytoloom.geometry.rods import Rods
from cytoloom.simulation.colony import Strain
from cytoloom.simulation.mechanics import Bodies, random_bends, relax


def settle_swarm(
    strain: Strain, cells: int, seed: int, *, side: float, height: float, tilt: float = 0.15, raft: float = 2
) -> Rods:
    """Drop cells into a box `side` um wide and `height` um high, in rafts of `raft` cells on average.

    `tilt` is the spread of their slopes.
    """
    rng = np.random.default_rng(seed)
    rafts = max(round(cells / raft), 1)
    member = rng.integers(rafts, size=cells)
    heading = rng.uniform(0, np.pi, rafts)[member] + rng.normal(0, 0.05, cells)
    slope = rng.laplace(0, tilt, rafts)[member]
    direction = np.stack([slope, np.sin(heading), np.cos(heading)], axis=1)
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    middle = np.column_stack([height * rng.random(rafts) ** 1.5, rng.uniform(-side, side, (rafts, 2)) / 2])
    sideways = np.stack([np.zeros(cells), np.cos(heading), -np.sin(heading)], axis=1)
    centre = (
        middle[member]
        + sideways * rng.normal(0, 0.25 * raft * strain.width, (cells, 1))
        + direction * rng.normal(0, 0.25 * strain.division_length, (cells, 1))
    )
    spherical = rng.random(cells) < strain.cocci
    width = np.where(spherical, strain.coccus_width, strain.width)
    radius = width / 2 * np.exp(rng.normal(0, strain.width_spread, cells))
    length = strain.division_length * rng.uniform(0.42, 1.05, cells)
    half = np.where(spherical, 0, np.maximum(length / 2 - radius, 0))
    bend = random_bends(direction, strain.curvature, rng)
    bodies = Bodies(np.arange(1, cells + 1), centre, direction, bend, half, radius)
    for _ in range(10):
        bodies.centre[:, 0] -= 2 * strain.settling
        relax(bodies, np.inf, sweeps=16)
    return bodies.rods()
