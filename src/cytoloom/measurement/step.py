"""The measure step, for one frame. `sample.tabulate` joins the frames."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cytoloom.checks import check_labels
from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import moments_of_runs
from cytoloom.geometry.outside import covers_outside
from cytoloom.geometry.runs import encode
from cytoloom.measurement import columns
from cytoloom.measurement.cells import axes, orientation_columns, size_columns
from cytoloom.measurement.colony import measure_colony
from cytoloom.measurement.field import Field, imaged_voxels
from cytoloom.measurement.intensity import intensity_columns
from cytoloom.measurement.neighbourhood import local_density, neighbour_columns
from cytoloom.measurement.results import Measurements
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.measurement.shape_classes import shape_class
from cytoloom.measurement.substrate import Plane, find_substrate
from cytoloom.reconstruction.mesh import Mesh
from cytoloom.reconstruction.models import Models
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.reconstruction.step import reconstruct_runs

_FLAT = (
    "The image is a single plane. Volumes are areas times the z step (`section_um2` is the area itself), "
    "and there are no heights or tilts."
)
_FLAT_RODS = (
    "The image is a single plane. Volumes take each cell to be as deep as it is wide (`section_um2` is its "
    "area in the plane), and there are no heights or tilts."
)
_NO_SUBSTRATE = (
    "No flat layer of whole cells shows the substrate, so heights and tilts are measured from the end of the "
    "stack where more cells lie. If that is wrong, set measure.substrate_normal and measure.substrate_offset."
)
_LABELLED_OUTSIDE = (
    "Label {} covers the outside of the tissue. Layers and walls treat it so, but it has a row in the tables "
    "and counts in the totals and the hull. Use --start mask to drop it."
)
_ALL_CUT = "Every cell touches the edge of the field, so the summaries of cell size are empty."


def measure(
    labels: Array,
    voxel: Voxel,
    settings: MeasureSettings | None = None,
    *,
    models: Models | None = None,
    hull: Mesh | None = None,
    channels: Mapping[str, Array] | None = None,
    strains: Sequence[str] = (),
    confidence: Array | None = None,
) -> Measurements:
    """Measure every label of one frame, and the frame as a whole. docs/columns.md defines the columns.

    `models` and `hull` come from `reconstruct`, which is run if they are left out. `channels` maps names to
    images on the labels' grid; with several of them named in `strains`, each cell is classed as one.
    `confidence` is indexed by label. Zero padding in the first channel cuts cells as the field's edge does.

    >>> labels = np.zeros((12, 12, 40), int)
    >>> labels[2:10, 2:10, 5:35] = 7
    >>> measure(labels, (0.1, 0.1, 0.1)).cells.volume_um3.round(2).tolist()
    [1.92]
    """
    settings = settings or MeasureSettings()
    is_tissue = settings.method == "tissue"
    check_labels(labels, voxel)
    runs, channels = encode(labels), channels or {}
    intensities = intensity_columns(runs, channels, strains)
    field = Field(
        labels.shape, voxel, imaged_voxels(next(iter(channels.values())), labels) if channels else None
    )
    moments = moments_of_runs(runs, voxel)
    if models is None or hull is None:
        made = reconstruct_runs(
            runs, moments, voxel, ReconstructSettings(method="outline" if is_tissue else "rod")
        )
        models, hull = models or made.models, hull or made.hull
    if not np.array_equal(models.label, runs.label):
        raise InputError("The models are not those of these labels. Run `reconstruct` on the same labels.")

    centre, axis, at_edge = moments.centre, axes(models), field.cuts(runs, moments)
    cells = size_columns(models, moments, field) | {"at_edge": at_edge} | intensities
    if confidence is not None:
        cells["confidence"] = np.append(confidence, np.nan)[np.minimum(runs.label, len(confidence))]
    if not is_tissue:
        cells["shape_class"] = shape_class(models.length, models.width)
    frame = {
        "cell_count": len(centre),
        "edge_count": int(at_edge.sum()),
        "biovolume_um3": models.volume.sum(),
    }
    frame["hull_volume_um3"] = 0.0
    estimates: dict[str, object] = {}
    # Only models that follow the labels keep the plane's thickness.
    is_slab = np.isnan(models.fit).all() if len(centre) else is_tissue
    flags = [_FLAT if is_slab else _FLAT_RODS] if field.is_flat else []

    if len(centre):
        substrate = None
        if not is_tissue and not field.is_flat:
            substrate, is_seen = find_substrate(
                models, at_edge, settings.substrate_normal, settings.substrate_offset
            )
            frame |= _plane_columns(substrate)
            estimates = _plane_estimates(substrate, settings)
            flags += [] if is_seen else [_NO_SUBSTRATE]
        colony, cells["surface_distance_um"] = measure_colony(models, centre, hull, field, substrate)
        frame |= colony
        cells |= orientation_columns(axis, centre, substrate)
        cells |= neighbour_columns(centre, axis, settings.neighbourhood, field.is_flat)
        cells["local_density"] = local_density(labels, field, centre, settings.neighbourhood, substrate)
        middle = np.average(centre, axis=0, weights=models.volume)
        cells["centre_distance_um"] = np.linalg.norm(centre - middle, axis=1)
        flags += [_ALL_CUT] if at_edge.all() else []

    order = [name for name in columns.names(columns.CELLS) if name in cells]
    table, walls = pd.DataFrame(dict.fromkeys(order) | cells), None
    if is_tissue:
        from cytoloom.measurement.tissue import measure_tissue

        if len(outside := runs.label[covers_outside(labels, runs.label, moments.volume)]):
            labels = np.where(np.isin(labels, outside), 0, labels)
            flags.append(_LABELLED_OUTSIDE.format(outside[0]))
        layers, walls = measure_tissue(labels, voxel)
        table = table.merge(layers, on="label", how="left").fillna({"layer": ""})
    medians = table.loc[~at_edge].reindex(columns=columns.SUMMARISED).median()
    frame |= {f"median_{name}": median for name, median in medians.items()}
    return Measurements(table, frame, walls, models, estimates, flags)


def _plane_columns(plane: Plane) -> dict[str, float]:
    normal = {
        f"substrate_normal_{name}": part for name, part in zip("zyx", plane.normal.tolist(), strict=True)
    }
    return normal | {"substrate_offset_um": plane.offset}


def _plane_estimates(plane: Plane, settings: MeasureSettings) -> dict[str, object]:
    fitted = {
        "substrate_normal": (plane.normal.round(4) + 0).tolist(),
        "substrate_offset": round(plane.offset, 3),
    }
    return {f"measure.{key}": value for key, value in fitted.items() if getattr(settings, key) is None}
