"""Rigid, possibly bent rods that push each other apart, on a floor and between walls."""

from dataclasses import dataclass, fields

import numba
import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.geometry.rods import AXIS_POINTS, Rods

type Point = tuple[float, float, float]


@dataclass
class Bodies:
    """A row a cell. The axis at `s` in -half..half is `centre + s * direction + s**2 * bend / 2`."""

    label: Array
    centre: Array
    direction: Array
    bend: Array
    half: Array
    radius: Array

    def take(self, rows: Array) -> Bodies:
        return Bodies(*(getattr(self, field.name)[rows] for field in fields(self)))

    def rods(self) -> Rods:
        s = np.linspace(-1, 1, AXIS_POINTS)[None, :, None] * self.half[:, None, None]
        axis = self.centre[:, None] + s * self.direction[:, None] + s**2 * self.bend[:, None] / 2
        return Rods(self.label.copy(), axis, self.radius.copy())


def random_bends(direction: Array, curvature: float, rng: np.random.Generator) -> Array:
    """Curvature vectors across each direction, of about the given size in 1/um."""
    across = np.cross(direction, rng.normal(size=direction.shape))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return across * curvature * rng.uniform(0.3, 1.4, (len(direction), 1))


def relax(bodies: Bodies, walls: float, sweeps: int) -> None:
    """Move the bodies, in place, out of each other, the floor at z = 0 and walls at y, x = +-`walls`."""
    reach = bodies.half + bodies.radius
    pairs = KDTree(bodies.centre).query_pairs(2 * reach.max(initial=0) + 0.3, output_type="ndarray")
    state = (bodies.centre, bodies.direction, bodies.bend, bodies.half, bodies.radius)
    _sweep(state, pairs, walls, sweeps)


@numba.njit(cache=True, fastmath=True)
def _sweep(state: tuple[Array, ...], pairs: Array, walls: float, sweeps: int) -> None:
    radius, half = state[4], state[3]
    near = np.ones(len(pairs), np.bool_)
    for sweep in range(sweeps):
        for pair in range(len(pairs)):
            # Distant pairs are looked at only now and then: most of the time would go on them.
            if sweep % 8 and not near[pair]:
                continue
            a, b = pairs[pair, 0], pairs[pair, 1]
            s, t, gap = _closest(state, a, b)
            distance = np.sqrt(_dot(gap, gap)) + 1e-9
            overlap = radius[a] + radius[b] - distance
            near[pair] = overlap > -0.25
            if overlap > 0:
                normal = (gap[0] / distance, gap[1] / distance, gap[2] / distance)
                impulse = overlap / (_mobility(state, a, s, normal) + _mobility(state, b, t, normal))
                _push(state, a, s, normal, impulse)
                _push(state, b, t, normal, -impulse)
        for a in range(len(radius)):
            for s in (-half[a], half[a]):
                z, y, x = _point(state, a, s)
                for clearance, normal in (
                    (z, (1.0, 0.0, 0.0)),
                    (walls - abs(y), (0.0, -np.sign(y), 0.0)),
                    (walls - abs(x), (0.0, 0.0, -np.sign(x))),
                ):
                    if clearance < radius[a]:
                        _push(state, a, s, normal, (radius[a] - clearance) / _mobility(state, a, s, normal))


@numba.njit(cache=True, fastmath=True)
def _dot(p: Point, q: Point) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@numba.njit(cache=True, fastmath=True)
def _tangent(state: tuple[Array, ...], a: int, s: float) -> Point:
    d, b = state[1], state[2]
    return d[a, 0] + s * b[a, 0], d[a, 1] + s * b[a, 1], d[a, 2] + s * b[a, 2]


@numba.njit(cache=True, fastmath=True)
def _point(state: tuple[Array, ...], a: int, s: float) -> Point:
    c, chord = state[0], _tangent(state, a, s / 2)
    return c[a, 0] + s * chord[0], c[a, 1] + s * chord[1], c[a, 2] + s * chord[2]


@numba.njit(cache=True, fastmath=True)
def _closest(state: tuple[Array, ...], a: int, b: int) -> tuple[float, float, Point]:
    """Where two axes come closest, by solving for their tangents there twice, and the vector from b to a."""
    half = state[3]
    s = t = 0.0
    for refinement in range(3):
        p, q = _point(state, a, s), _point(state, b, t)
        gap = (p[0] - q[0], p[1] - q[1], p[2] - q[2])
        if refinement == 2:
            break
        u, v = _tangent(state, a, s), _tangent(state, b, t)
        uu, uv, vv, ug, vg = _dot(u, u), _dot(u, v), _dot(v, v), _dot(u, gap), _dot(v, gap)
        ds = min(max((uv * vg - vv * ug) / (uu * vv - uv * uv + 1e-6), -half[a] - s), half[a] - s)
        dt = min(max((vg + ds * uv) / vv, -half[b] - t), half[b] - t)
        s = min(max(s + (dt * uv - ug) / uu, -half[a]), half[a])
        t += dt
    return s, t, gap


@numba.njit(cache=True, fastmath=True)
def _mobility(state: tuple[Array, ...], a: int, s: float, normal: Point) -> float:
    """How far the point at `s` yields to a unit impulse, with drag in proportion to length."""
    length = 2 * (state[3][a] + state[4][a])
    return (1 + 12 * (s / length) ** 2 * (1 - _dot(_tangent(state, a, 0.0), normal) ** 2)) / length


@numba.njit(cache=True, fastmath=True)
def _push(state: tuple[Array, ...], a: int, s: float, normal: Point, impulse: float) -> None:
    centre, direction, bend = state[0], state[1], state[2]
    length = 2 * (state[3][a] + state[4][a])
    along = _dot(_tangent(state, a, 0.0), normal)
    norm = lean = 0.0
    for i in range(3):
        centre[a, i] += impulse * normal[i] / length
        direction[a, i] += 12 * impulse * s * (normal[i] - along * direction[a, i]) / length**3
        norm += direction[a, i] ** 2
        lean += direction[a, i] * bend[a, i]
    for i in range(3):
        bend[a, i] -= lean * direction[a, i] / norm
        direction[a, i] /= np.sqrt(norm)
