"""What the hull tells: the colony's size and roughness, and how deep each cell lies in it."""

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.measurement.field import Field
from cytoloom.measurement.substrate import Plane
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.models import Models


def measure_colony(
    models: Models, centre: Array, hull: Mesh, field: Field, substrate: Plane | None
) -> tuple[dict[str, float], Array]:
    """The frame's columns, and each cell's distance to the free surface."""
    from scipy.spatial import KDTree

    place, area = hull.facets()
    width = models.usual_width
    volume = float(np.vdot(place, area)) / 3
    if field.is_flat and not np.isnan(models.fit).all():
        volume *= width / field.voxel[0]
    # The hull is drawn on a coarse grid, and around a lone cell it can come out the smaller.
    columns = {"hull_volume_um3": max(volume, float(models.volume.sum()))}
    if substrate is not None:
        columns |= _heights(models, substrate, substrate.height(place), area @ substrate.normal, width)

    if field.is_flat:
        place = hull.vertices[np.abs(hull.vertices[:, 0]) < 1e-6].astype(float)
        sides = width / 2 * np.array([[0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
        is_free = np.all([field.holds(place + side) for side in sides], axis=0)
    else:
        # Neighbouring faces are a fraction of a cell apart, so a third of them serve.
        place = place[::3]
        beyond = place + width / 2 * unit(area[::3])
        is_free = field.holds(beyond)
        if substrate is not None:
            is_free &= substrate.height(beyond) > width / 4
    if not is_free.any():
        return columns, np.full(len(centre), np.nan)
    return columns, KDTree(place[is_free], leafsize=32, compact_nodes=False, balanced_tree=False).query(
        centre
    )[0]


def _heights(
    models: Models, substrate: Plane, height: Array, shadow: Array, width: float
) -> dict[str, float]:
    """`shadow` is each face's area seen from above: negative for those that face the substrate."""
    top = np.maximum(shadow, 0)
    thickness = np.average(height, weights=top)
    return {
        "height_um": (substrate.height(models.axis).max(axis=1) + models.width / 2)[~models.is_speck].max(),
        "thickness_um": thickness,
        "roughness": np.average(np.abs(height - thickness), weights=top) / thickness,
        "substrate_area_um2": np.maximum(-shadow[height < width], 0).sum(),
    }
