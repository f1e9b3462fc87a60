"""Where the light comes from: stained cells, and the clutter around them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.rods import AXIS_POINTS, Rods, nearest_axis


@dataclass(frozen=True)
class Stain:
    """How cells glow. Spreads are standard deviations of the logarithm of brightness."""

    membrane: float = 0.0  # share of a cell's light that its membrane gives
    other_membrane: float = 1.0  # the same in a second population
    other_share: float = 0.0  # share of the cells in that population
    membrane_depth: float = 0.02  # um from the outline in to the membrane's middle
    between_cells: float = 0.2
    along_cell: float = 0.05
    mottle: float = 0.0
    emitters: float = np.inf  # fluorophores in a cubic micrometre of cell
    spots: float = 0.0  # bright spots a cell


@dataclass(frozen=True)
class Clutter:
    """Light that is not a cell's own. Levels are relative to the mean in cells."""

    debris: float = 0.0  # specks in 100 cubic micrometres
    vesicles: float = 0.0  # in 100 cubic micrometres; 0.3 to 0.6 um wide, and as bright as cells
    haze: float = 0.0
    haze_grain: float = 1.0  # um
    scatter: float = 0.0  # the colony's light, spread far
    substrate: float = 0.0


def smooth_noise(shape: tuple[int, ...], grain: Array, rng: np.random.Generator) -> torch.Tensor:
    """Noise of about unit spread that changes over `grain` voxels along each axis."""
    coarse = torch.from_numpy(rng.standard_normal(np.ceil(shape / grain).astype(int) + 1, np.float32))
    return 1.8 * resize(coarse, shape)


def resize(image: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    return functional.interpolate(image[None, None], tuple(shape), mode="trilinear")[0, 0]


def stain_cells(
    rods: Rods, shape: tuple[int, ...], voxel: Voxel, stain: Stain, rng: np.random.Generator
) -> tuple[torch.Tensor, Array]:
    """The light of the cells, about 1 inside them, and the image of their rows, counted from 1."""
    edge = float(np.mean(voxel))
    rows, depth, place = nearest_axis(rods, shape, voxel, margin=edge)
    near = np.flatnonzero(rows > 0)
    row, depth, place = rows.ravel()[near] - 1, depth.ravel()[near], place.ravel()[near]
    rows.ravel()[near[depth <= 0]] = 0

    count = len(rods.label)
    membrane = np.where(rng.random(count) < stain.other_share, stain.other_membrane, stain.membrane)
    body = np.clip(depth / edge + 0.5, 0, 1)
    shell = np.maximum(1 - np.abs(depth - stain.membrane_depth) / edge, 0)
    # A rod's volume over its area, so that both stains give a cell about the same light.
    shell_gain = membrane * 0.45 * rods.radius / edge
    glow = (1 - membrane)[row] * body + shell_gain[row] * shell

    level = rng.normal(0, stain.between_cells, count).clip(-1.1, 1.1)
    phase, waves = rng.uniform(0, 2 * np.pi, count), rng.uniform(2, 10, count) / AXIS_POINTS
    level = level[row] + 1.4 * stain.along_cell * np.sin(phase[row] + waves[row] * place)
    if stain.mottle:
        grain = rng.uniform(0.2, 0.6) / np.array(voxel)
        level += stain.mottle * smooth_noise(shape, grain, rng).numpy().ravel()[near]
    glow *= np.exp(level)
    if np.isfinite(stain.emitters):
        a_voxel = stain.emitters * np.prod(voxel)
        glow = rng.poisson(glow * a_voxel) / a_voxel
    if len(near):
        spots = rng.integers(len(near), size=rng.poisson(stain.spots * len(near) * np.prod(voxel) / 2.5))
        glow[spots] += rng.exponential(0.06, len(spots)) / np.prod(voxel)
    light = np.zeros(shape, np.float32)
    light.ravel()[near] = glow
    return torch.from_numpy(light), rows


def add_clutter(
    light: torch.Tensor, voxel: Voxel, floor: float, clutter: Clutter, rng: np.random.Generator
) -> torch.Tensor:
    """Add debris, haze, scattered light and a substrate whose surface is at z = `floor` um."""
    shape, size = tuple(light.shape), np.array(voxel)
    if clutter.scatter:
        coarse = functional.adaptive_avg_pool3d(light[None], tuple(np.ceil(size * shape / 0.8).astype(int)))
        spread = functional.avg_pool3d(functional.pad(coarse, (1,) * 6, mode="replicate"), 3, 1)
        light = light + clutter.scatter * resize(spread[0], shape)
    if clutter.haze:
        grain = clutter.haze_grain * rng.uniform(0.6, 1.6, 3) / size
        texture = smooth_noise(shape, grain, rng) + 0.6 * smooth_noise(shape, grain / 2.5, rng)
        light = light + clutter.haze * torch.exp(rng.uniform(0.15, 0.6) * texture)
    plane = round(floor / voxel[0])
    if clutter.substrate and 0 <= plane < shape[0]:
        texture = smooth_noise((1, *shape[1:]), rng.uniform(0.2, 2) / size, rng)[0]
        light[plane] += clutter.substrate * 0.6 / voxel[0] * torch.exp(rng.uniform(0.1, 0.7) * texture)
    if clutter.vesicles:
        count = rng.poisson(clutter.vesicles * light.numel() * size.prod() / 100)
        centres = rng.uniform(0, shape * size, (count, 3))
        centres[rng.random(count) < 0.4, 0] = floor + 0.3
        balls = Rods(np.arange(count), centres[:, None].repeat(2, axis=1), rng.uniform(0.15, 0.3, count))
        glow = np.append(0, rng.lognormal(0.1, 0.6, count)).astype(np.float32)
        light = light.maximum(torch.from_numpy(glow[nearest_axis(balls, shape, voxel)[0]]))
    specks = rng.poisson(clutter.debris * light.numel() * size.prod() / 100)
    z, y, x = rng.integers(shape, size=(specks, 3)).T
    if 0 <= plane < shape[0]:
        z[rng.random(specks) < 0.5] = plane
    light[z, y, x] += torch.from_numpy(rng.lognormal(-3.2, 1.0, specks) / size.prod()).float()
    return light
