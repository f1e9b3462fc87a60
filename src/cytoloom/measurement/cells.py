"""The columns that describe one cell alone: its place, size and direction."""

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.geometry.moments import Moments
from cytoloom.measurement.field import Field
from cytoloom.measurement.substrate import Plane
from cytoloom.reconstruction.models import Models

# A cell under this many widths long is round, and its axis is noise.
_ROUND = 1.2


def size_columns(models: Models, cells: Moments, field: Field) -> dict[str, Array]:
    return {
        "label": models.label,
        **{f"{name}_um": values for name, values in zip("zyx", cells.centre.T, strict=True)},
        "volume_um3": models.volume,
        "label_volume_um3": cells.volume,
        "length_um": models.length,
        "width_um": models.width,
        "area_um2": models.area,
        "section_um2": cells.volume / (field.voxel[0] if field.is_flat else np.nan),
        "curvature_per_um": models.curvature.round(6),
        "rod_fit": models.fit,
    }


def axes(models: Models) -> Array:
    """Unit vectors whose largest part is positive; NaN for round cells."""
    largest = np.take_along_axis(models.direction, np.abs(models.direction).argmax(axis=1)[:, None], axis=1)
    return np.where(
        (models.length < _ROUND * models.width)[:, None], np.nan, models.direction * np.sign(largest)
    )


def orientation_columns(axis: Array, centre: Array, substrate: Plane | None) -> dict[str, Array]:
    """Without a substrate, the azimuth is taken in the y, x plane."""
    normal = np.array([1.0, 0, 0]) if substrate is None else substrate.normal
    zero = np.eye(3)[2 if abs(normal[2]) < 0.99 else 1]
    zero = unit(zero - normal * (zero @ normal))
    quarter_turn = np.cross(zero, normal) * np.copysign(1, normal[0])
    columns = {f"axis_{name}": values for name, values in zip("zyx", axis.T, strict=True)}
    columns["azimuth_deg"] = np.degrees(np.arctan2(axis @ quarter_turn, axis @ zero)).round(6) % 180
    if substrate is not None:
        columns["tilt_deg"] = np.degrees(np.arcsin(np.minimum(np.abs(axis @ normal), 1)))
        columns["substrate_distance_um"] = substrate.height(centre)
    return columns
