"""Colonies that grow, push and divide on a floor at z = 0, with their lineage (after Wang 2021, 3.2.1)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.rods import Rods
from cytoloom.simulation.mechanics import Bodies, random_bends, relax

_STEPS_A_DOUBLING = 24


@dataclass(frozen=True)
class Strain:
    """How cells look and grow. Lengths are in micrometres, and spreads are relative."""

    width: float = 0.9
    division_length: float = 4.2  # from pole to pole
    curvature: float = 0.0  # 1/um
    cocci: float = 0.0  # share of the founders that are spheres
    coccus_width: float = 1.0  # on average; a coccus swells, and splits into two spheres
    width_spread: float = 0.04
    growth_spread: float = 0.1
    division_spread: float = 0.1
    settling: float = 0.04  # pull to the floor at each step, which keeps the colony packed


@dataclass(frozen=True)
class Snapshot:
    """One frame. A cell keeps its label until it divides. `previous` is its own label, or its
    ancestor's, one frame earlier, and 0 in the first frame."""

    rods: Rods
    previous: Array


def grow_colony(
    strain: Strain,
    cells: int,
    seed: int,
    *,
    frames_a_doubling: float = 8,
    founders: int = 4,
    chamber: float = np.inf,
) -> Iterator[Snapshot]:
    """Endless frames of one colony, starting when it has `cells` cells. y and x are centred on 0.

    Between walls `chamber` um apart, the colony fills the floor and then piles up.
    """
    colony = _Colony(strain, min(founders, cells), chamber / 2, np.random.default_rng(seed))
    while len(colony.bodies.label) < cells:
        colony.advance(1 / _STEPS_A_DOUBLING)
    previous = np.zeros_like(colony.bodies.label)
    steps = int(np.ceil(_STEPS_A_DOUBLING / frames_a_doubling))
    while True:
        yield Snapshot(colony.bodies.rods(), previous)
        previous = colony.bodies.label.copy()
        for _ in range(steps):
            previous = previous[colony.advance(1 / (frames_a_doubling * steps))]


class _Colony:
    def __init__(self, strain: Strain, founders: int, walls: float, rng: np.random.Generator) -> None:
        self.strain, self.walls, self.rng = strain, walls, rng
        self.round = np.arange(founders) < round(strain.cocci * founders)
        radius = np.where(self.round, 0.45 * strain.coccus_width, strain.width / 2)
        angle = rng.uniform(0, np.pi, founders)
        direction = np.stack([np.zeros(founders), np.sin(angle), np.cos(angle)], axis=1)
        spread = min(walls, 1.2 * np.sqrt(founders))
        centre = np.column_stack([radius, rng.uniform(-spread, spread, (founders, 2))])
        length = strain.division_length * rng.uniform(0.5, 0.95, founders)
        half = np.where(self.round, 0, np.maximum(length / 2 - radius, 0))
        bend = random_bends(direction, strain.curvature, rng)
        self.bodies = Bodies(np.arange(1, founders + 1), centre, direction, bend, half, radius)
        self.rate, self.limit = np.empty((2, founders))
        self._draw_fates(np.arange(founders))

    def advance(self, doublings: float) -> Array:
        """Grow, divide and relax. Returns the row that each cell, or its mother, had before."""
        bodies, gain = self.bodies, 2 ** (self.rate * doublings)
        caps = 2 * bodies.radius / 3
        bodies.half = np.where(self.round, 0, (bodies.half + caps) * gain - caps)
        bodies.radius = np.where(self.round, bodies.radius * np.cbrt(gain), bodies.radius)
        origin = self._divide(np.flatnonzero(2 * (bodies.half + bodies.radius) > self.limit))
        self.bodies.centre += self.rng.normal(0, 0.01, self.bodies.centre.shape)
        self.bodies.centre[:, 0] -= self.strain.settling
        relax(self.bodies, self.walls, sweeps=24)
        return origin

    def _divide(self, mothers: Array) -> Array:
        count = len(self.round)
        origin = np.append(np.arange(count), mothers)
        bodies = self.bodies = self.bodies.take(origin)
        self.round, self.rate, self.limit = self.round[origin], self.rate[origin], self.limit[origin]
        born = np.append(mothers, np.arange(count, len(origin)))
        side = np.repeat([-1.0, 1.0], len(mothers))
        share = 0.5 + side * np.tile(self.rng.normal(0, 0.03, len(mothers)), 2)
        spherical, radius = self.round[born], bodies.radius[born]
        reach = bodies.half[born] + radius

        direction = bodies.direction[born]
        direction[spherical] = np.tile(self.rng.normal(size=(len(mothers), 3)), (2, 1))[spherical]
        direction /= np.linalg.norm(direction, axis=1, keepdims=True)
        offset = (side * (1 - share) * reach)[:, None]
        bend = bodies.bend[born] * ~spherical[:, None]
        bodies.centre[born] += offset * direction + offset**2 * bend / 2
        direction += offset * bend + self.rng.normal(0, 0.04, direction.shape)
        bodies.direction[born] = direction / np.linalg.norm(direction, axis=1, keepdims=True)

        # Widths wander about the strain's, with daughters close to their mother.
        wander = self.rng.normal(0, 0.6 * self.strain.width_spread, len(born))
        rod_radius = radius**0.8 * (self.strain.width / 2) ** 0.2 * np.exp(wander)
        bodies.radius[born] = np.where(spherical, radius * np.cbrt(share), rod_radius)
        bodies.half[born] = np.where(spherical, 0, np.maximum(share * reach - rod_radius, 0))
        bodies.label[born] = bodies.label.max() + 1 + np.arange(len(born))
        self._draw_fates(born)
        return origin

    def _draw_fates(self, rows: Array) -> None:
        strain = self.strain
        growth, size = self.rng.normal(size=(2, len(rows)))
        self.rate[rows] = np.exp(strain.growth_spread * growth)
        self.limit[rows] = np.where(
            self.round[rows],
            1.12 * strain.coccus_width * np.exp(strain.division_spread * size / 3),
            strain.division_length * np.exp(strain.division_spread * size),
        )
