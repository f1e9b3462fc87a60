"""How rods move, grow and divide between two frames. Every spread and rate is learnt from that pair."""

from dataclasses import dataclass, fields

import numba
import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, log_expit

from cytoloom.frames import Array
from cytoloom.tracking.rod_cells import Bodies, RodFrame
from cytoloom.tracking.scatter import Scatter

_SLIVER_VARIETY = 4  # The range of log volume times that of log width.
_LOG_ANY_DIRECTION = -np.log(2 * np.pi)
# Shares of cells that end or begin, inside the field and at its edge: first guess, least and most.
_LOOSE, _LEAST_LOOSE, _MOST_LOOSE = np.array([0.01, 0.1]), np.array([0.001, 0.01]), np.array([0.2, 0.6])

type Traits = tuple[Array, Array, Array]


@dataclass(frozen=True)
class Hypotheses:
    """Each says that cell `mother` became `body`, which lies `offset` from where she was predicted."""

    mother: Array
    body: Array
    offset: Array
    place: Array
    turn: Array
    rodness: Array
    size: Array
    edge: Array  # 0 inside the field, 1 if a cell is cut by its edge, 2 if only a sliver is left.

    def take(self, rows: Array) -> Hypotheses:
        return Hypotheses(*(getattr(self, field.name).take(rows, axis=0) for field in fields(self)))


def hypotheses(
    before: Bodies, axes: Array, predicted: Array, after: Bodies, mother: Array, body: Array
) -> Hypotheses:
    """Express each change in the mother's `axes` (cells, 3, 3): along her, then across."""
    traits = (
        (cells.rodness, cells.size, cells.cut.view(np.int8) + cells.sliver) for cells in (before, after)
    )
    return Hypotheses(
        mother, body, *_changes(mother, body, axes, predicted, after.centre, after.axis, *traits)
    )


@numba.njit(cache=True, nogil=True)
def _changes(
    mother: Array,
    body: Array,
    axes: Array,
    predicted: Array,
    centre: Array,
    axis: Array,
    old: Traits,
    new: Traits,
) -> tuple[Array, ...]:
    count = len(mother)
    offset, place, turn = np.empty((count, 3)), np.zeros((count, 3)), np.zeros((count, 2))
    rodness, size, edge = np.empty(count), np.empty((count, 2)), np.empty(count, np.int8)
    (old_rodness, old_size, old_edge), (new_rodness, new_size, new_edge) = old, new
    for row in range(count):
        a, b = mother[row], body[row]
        for k in range(3):
            offset[row, k] = centre[b, k] - predicted[a, k]
            for n in range(3):
                place[row, n] += axes[a, n, k] * offset[row, k]
            for n in range(2):
                turn[row, n] += axes[a, n + 1, k] * axis[b, k]
        for n in range(2):
            size[row, n] = new_size[b, n] - old_size[a, n]
        rodness[row], edge[row] = min(old_rodness[a], new_rodness[b]), max(old_edge[a], new_edge[b])
    return offset, place, turn, rodness, size, edge


class RodModel:
    """The odds of links and divisions against cells that just end or begin. Edge cells are fitted apart."""

    def __init__(self, before: RodFrame, after: RodFrame, growth: float, known_growth: bool) -> None:
        self._before, self._after = before.cells, after.cells
        self._sisters = after.sisters
        self._growth = np.array([growth, 0])
        width = np.exp(np.median(before.cells.size[:, 1]))
        self.place = [Scatter([k * width] * 3, [k * width / 2] * 3, centred=True) for k in (0.7, 0.9, 0.9)]
        self._turn = Scatter([0.25, 0.25], [0.2, 0.2], centred=True)
        self._size = [
            Scatter([0.1, 0.06], [0.08, 0.04], known_growth),
            Scatter([0.3, 0.15], [0.3, 0.15], True),
            Scatter([1.5, 0.5], [1.5, 0.5], True),
        ]
        self._birth = [
            Scatter(scale, scale)
            for scale in (
                [0.1, 0.06, 0.15, 0.06, 0.3],
                [0.3, 0.15, 0.5, 0.15, 0.4],
                [0.6, 0.3, 1.5, 0.5, 0.6],
            )
        ]
        self._bend = Scatter([0.25, 0.25], [0.2, 0.2], centred=True)
        self._ending, self._beginning = _LOOSE, _LOOSE

        # Division is a logistic function of volume and width. At first, large cells are a bit likelier.
        size = before.cells.size
        self._traits = np.c_[np.ones(len(size)), size - np.median(size, axis=0)]
        self._first_guess = self._ripening = np.array([-2.0, 3.0, 0.0])

        reach = KDTree(after.cells.centre).query(after.cells.centre, [min(7, len(after.cells.centre))])[0][
            :, 0
        ]
        crowding = 6 / (4 / 3 * np.pi * np.maximum(reach, 2 * width) ** 3)
        variety = 2.5 * np.hypot(after.cells.size.std(axis=0), [0.3, 0.05])
        sizes = np.where(after.cells.sliver, _SLIVER_VARIETY, variety.prod())
        self._anywhere = np.log(crowding / sizes) + _LOG_ANY_DIRECTION

    @property
    def growth(self) -> float:
        """The log of the factor by which volumes grow."""
        return float(self._growth[0] + self._size[0].mean[0])

    def odds(self, links: Hypotheses, divisions: Hypotheses, leaving: Array) -> tuple[Array, Array]:
        """Log odds of each link and each division. `leaving` marks the cells that may have left the field."""
        ends = np.log(self._ending[leaving.astype(int)])
        begins = np.log(self._beginning[self._after.cut.astype(int)]) + self._anywhere
        ripeness = self._ripeness()
        link = self._motion(links) + _by_edge(self._size, links.size - self._growth, links.edge)
        link += log_expit(-ripeness)[links.mother] - ends[links.mother] - begins[links.body]

        rows = self._sisters.rows
        bend = _direction(self._bend, self._sisters.bend.reshape(-1, 2), self._after.rodness[rows].ravel())
        pair = bend.reshape(-1, 2).sum(axis=1) - self._sisters.log_room - begins[rows].sum(axis=1)
        division = self._motion(divisions) + _by_edge(self._birth, self._births(divisions), divisions.edge)
        return link, division + (log_expit(ripeness) - ends)[divisions.mother] + pair[divisions.body]

    def learn(
        self, links: Hypotheses, linked: Array, divisions: Hypotheses, divided: Array, leaving: Array
    ) -> None:
        """Refit everything to the hypotheses, given the probability of each."""
        links, linked = links.take(likely := np.flatnonzero(linked > 1e-3)), linked[likely]
        divisions, divided = divisions.take(likely := np.flatnonzero(divided > 1e-3)), divided[likely]
        places, growths = np.concat([links.place, divisions.place]), links.size - self._growth
        for edge in range(3):
            link, division = linked * (links.edge == edge), divided * (divisions.edge == edge)
            self.place[edge].learn(places, np.concat([link, division]))
            self._size[edge].learn(growths, link)
            self._birth[edge].learn(self._births(divisions), division)
        turning = np.concat([linked * links.rodness, divided * divisions.rodness])
        self._turn.learn(np.concat([links.turn, divisions.turn]), turning)
        rows = self._sisters.rows[divisions.body]
        self._bend.learn(
            self._sisters.bend[divisions.body].reshape(-1, 2),
            (divided[:, None] * self._after.rodness[rows]).ravel(),
        )

        before, after = len(leaving), len(self._after.cut)
        mothers = np.bincount(divisions.mother, divided, before)
        continued = mothers + np.bincount(links.mother, linked, before)
        explained = np.bincount(links.body, linked, after) + np.bincount(
            rows.ravel(), divided.repeat(2), after
        )
        self._ending = _share_loose(continued, leaving)
        self._beginning = _share_loose(explained, self._after.cut)
        self._learn_ripening(mothers * ~self._before.cut, continued * ~self._before.cut)

    def _motion(self, moves: Hypotheses) -> Array:
        return _by_edge(self.place, moves.place, moves.edge) + _direction(
            self._turn, moves.turn, moves.rodness
        )

    def _births(self, divisions: Hypotheses) -> Array:
        sizes = divisions.size - (self._growth + self._size[0].mean)
        return np.hstack([sizes, self._sisters.contrast.take(divisions.body, axis=0)])

    def _ripeness(self) -> Array:
        """Log odds that each cell divides. A cut cell's size says little."""
        return np.where(self._before.cut, -2, np.clip(self._traits @ self._ripening, -7, 5))

    def _learn_ripening(self, divided: Array, followed: Array) -> None:
        """Newton steps of a logistic regression, held loosely to the first guess."""
        hold = np.diag([0.05, 0.01, 0.01])
        for _ in range(3):
            chance = expit(self._traits @ self._ripening)
            slope = self._traits.T @ (divided - followed * chance) - hold @ (
                self._ripening - self._first_guess
            )
            curvature = (self._traits.T * (followed * np.maximum(chance * (1 - chance), 0.01))) @ self._traits
            self._ripening = self._ripening + np.linalg.solve(curvature + hold, slope)


def _by_edge(scatters: list[Scatter], values: Array, edge: Array) -> Array:
    density = scatters[0].log_density(values)
    for level in (1, 2):
        if len(rows := np.flatnonzero(edge == level)):
            density[rows] = scatters[level].log_density(values[rows])
    return density


def _direction(scatter: Scatter, slant: Array, rodness: Array) -> Array:
    return np.log(rodness * np.exp(scatter.log_density(slant)) + (1 - rodness) * np.exp(_LOG_ANY_DIRECTION))


def _share_loose(explained: Array, at_edge: Array) -> Array:
    loose = np.bincount(at_edge, 1 - np.minimum(explained, 1), 2) + 5 * _LOOSE
    return np.clip(loose / (np.bincount(at_edge, minlength=2) + 5), _LEAST_LOOSE, _MOST_LOOSE)
