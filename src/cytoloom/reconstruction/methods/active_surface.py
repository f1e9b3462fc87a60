"""Rod surfaces moved to the image's edges (Wang 2021, 5.1.2), with a shape prior and without overlap.

A vertex slides along its ray from the axis, so a surface can neither fold nor open.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.capsules import capsule_radius
from cytoloom.geometry.moments import Moments
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.force_field import ForceField, force_field, judge_edges
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.methods.rod import rods_and_outlines
from cytoloom.reconstruction.models import NODES, Modelled, Models
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.reconstruction.tubes import Tubes, batches

_STEPS, _STEP = 40, 0.08
_STIFFNESS = 4.0
# With a prior of 1, the strongest force moves a vertex by a fifth of the radius.
_PRIOR = 5.0
# The force field is made for one tile of cells at a time, this many radii wide.
_TILE = 30


def model_cells(
    runs: Runs, cells: Moments, voxel: Voxel, settings: ReconstructSettings, image: Array | None
) -> Modelled:
    if image is None or runs.shape[0] == 1:
        raise InputError(
            "The active surface needs a 3D image beside the labels. Give one, or set reconstruct.method=rod."
        )
    models, rods, meshes = rods_and_outlines(runs, cells, voxel)
    if not len(rods):
        return Modelled(models, meshes, {}, [])
    radius = float(np.median(models.width[rods])) / 2
    edges = settings.edges or _edges(models, rods, image, voxel)
    nodes = KDTree(models.axis.reshape(-1, 3))

    volume, area, length = models.volume.copy(), models.area.copy(), models.length.copy()
    tile_of = np.unique(cells.centre[rods] // (_TILE * radius), axis=0, return_inverse=True)[1]
    for tile in np.unique(tile_of):
        in_tile = rods[tile_of == tile]
        field = force_field(image, voxel, models.axis[in_tile].reshape(-1, 3), radius, edges)
        for rows, start in batches(models, in_tile, spacing=0.5):
            limit = _room(start, rows, models, nodes) if settings.keep_apart else 2 * start.radius
            moved = _evolve(start, field, limit, settings.shape_prior)
            meshes.append(moved.mesh(models.label[rows]))
            growth = _volume_and_area(moved) / _volume_and_area(start)
            volume[rows] *= growth[0]
            area[rows] *= growth[1]
            length[rows] += (moved.radius - start.radius)[:, [0, -1]].sum(axis=1)

    width = models.width.copy()
    width[rods] = 2 * capsule_radius(volume[rods], length[rods], 3)
    profile = models.radius * (width / models.width)[:, None]
    models = replace(models, volume=volume, area=area, length=length, width=width, radius=profile)
    return Modelled(models, meshes, {} if settings.edges else {"reconstruct.edges": edges}, [])


def _edges(models: Models, rods: Array, image: Array, voxel: Voxel) -> str:
    _, some = max(batches(models, rods, spacing=np.inf), key=lambda batch: len(batch[0]))
    outer = some.origin + 0.8 * some.radius[..., None] * some.ray
    # Blur along z dims a membrane's top and bottom, so only its sides tell.
    is_side = np.abs(some.ray[..., 0]) < 0.3
    return judge_edges(image, voxel, some.origin[is_side], outer[is_side])


def _room(start: Tubes, rows: Array, models: Models, nodes: KDTree) -> Array:
    """How far each vertex can go before it is nearer to another rod's surface than to its own."""
    limit = 2 * start.radius
    _, near = nodes.query(start.origin + limit[..., None] * start.ray, k=6)
    to_node = nodes.data[near] - start.origin[:, :, None]
    wider = models.radius.ravel()[near] - start.radius[..., None]
    closing = np.einsum("cvki,cvi->cvk", to_node, start.ray) + wider
    blocks = (near // NODES != rows[:, None, None]) & (closing > 1e-9)
    meeting = ((to_node**2).sum(axis=3) - wider**2) / (2 * np.where(blocks, closing, 1))
    # Meshes are drawn a little wide, so stop a little short.
    return np.clip(0.97 * np.where(blocks, meeting, np.inf).min(axis=2), start.radius / 2, limit)


def _evolve(start: Tubes, field: ForceField, limit: Array, prior: float) -> Tubes:
    """Descend the energy, implicitly in its inner part. `stretch` is each vertex's move in radii."""
    count = start.radius.shape[1]
    linked = np.zeros((count, count))
    linked[start.faces, np.roll(start.faces, 1, axis=1)] = 1
    inner = _STIFFNESS * (
        np.eye(count) - linked / linked.sum(axis=1, keepdims=True)
    ) + _PRIOR * prior * np.eye(count)
    relax = np.linalg.inv(np.eye(count) + _STEP * inner).T
    surface, stretch = start, np.zeros_like(start.radius)
    for _ in range(_STEPS):
        push = (field.at(surface.vertices()) * start.ray).sum(axis=2)
        stretch = np.clip((stretch + _STEP * push) @ relax, -0.7, limit / start.radius - 1)
        surface = replace(start, radius=start.radius * (1 + stretch))
    return surface


def _volume_and_area(surfaces: Tubes) -> Array:
    vertices = surfaces.vertices()
    return np.transpose([Mesh(one, surfaces.faces).volume_and_area() for one in vertices])
