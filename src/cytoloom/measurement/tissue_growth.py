"""Growth and division of tissue cells from one frame to the next, entered on the later frame's rows."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.measurement.columns import PLACE
from cytoloom.measurement.tissue import NORMAL
from cytoloom.measurement.tissue_columns import GROWTH
from cytoloom.registration.transform import Transform

# Growth directions rest on this many cells of a layer: the cell, its neighbours and some of theirs.
_PATCH = 13
# The most that z may stretch beyond y and x, or fall short of them, before volumes are in doubt.
_Z_DISAGREEMENT = 1.1


def measure_growth(cells: pd.DataFrame, walls: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """One sample's cells with the `GROWTH` columns added, and the pairs of frames to distrust.

    A mother is compared with all her descendants together, so sisters carry the same growth.
    """
    cells = cells.reset_index(drop=True)
    walls_of = dict(list(walls.groupby("frame")))
    parts, flags = [], []
    for (start, before), (end, after) in pairwise(cells.groupby("frame")):
        after = after[after.previous.isin(before.label)].astype({"previous": int})
        if after.empty:
            continue
        growth, whole = _growth(before.set_index("label"), after)
        if doubt := _z_disagreement(*whole):
            growth["growth_doubtful"] = True
            flags.append(f"Volume growth from frame {start} to {end} is doubtful: {doubt}")
        growth = growth.loc[after.previous].set_axis(after.index)
        parts.append(growth.join(_divisions(after, walls_of.get(end, walls[:0]))))
    added = pd.concat(parts) if parts else pd.DataFrame()
    added = added.reindex(index=cells.index, columns=[column.name for column in GROWTH])
    return cells.join(added.astype({"growth_doubtful": "boolean"})), flags


def _growth(before: pd.DataFrame, after: pd.DataFrame) -> tuple[pd.DataFrame, tuple[Array, Array]]:
    """A row for each mother, and where those that no edge cuts were and went."""
    family = after.groupby("previous")
    volume = family.volume_um3.sum()
    mothers = before.loc[volume.index]
    start = mothers[PLACE].to_numpy()
    weighted = after[PLACE].mul(after.volume_um3, axis=0).groupby(after.previous).sum()
    end = weighted.div(volume, axis=0).to_numpy()
    cut = (mothers.at_edge | family.at_edge.any()).to_numpy(bool)
    outer = mothers.outer_wall_area_um2.where(mothers.layer == "L1")
    growth = pd.DataFrame(
        {
            "volume_growth": volume / mothers.volume_um3,
            "area_growth": (family.outer_wall_area_um2.sum() / outer).where(lambda ratio: ratio > 0),
            "growth_doubtful": cut,
        }
    )
    hours = (after.time_min.astype(float).iloc[0] - before.time_min.astype(float).iloc[0]) / 60
    for name in ("volume_growth", "area_growth"):
        growth[f"{name}_per_h"] = np.log(growth[name]) / (hours if hours > 0 else np.nan)
    strain = np.full((len(mothers), 5), np.nan)
    for layer in set(mothers.layer):
        rows = mothers.layer.isin([layer]).to_numpy() & ~cut
        if rows.sum() > 3:
            strain[rows] = _principal_growth(start[rows], end[rows], mothers[NORMAL].to_numpy()[rows])
    growth[["growth_major", "growth_minor", *(f"growth_direction_{axis}" for axis in "zyx")]] = strain
    growth["growth_anisotropy"] = growth.growth_major / growth.growth_minor
    return growth, (start[~cut], end[~cut])


def _principal_growth(start: Array, end: Array, normal: Array) -> Array:
    """Major and minor stretch along the surface, and the major direction, from each cell's patch."""
    near = KDTree(start).query(start, min(_PATCH, len(start)))[1]
    was, now = (points[near] - points[near].mean(axis=1, keepdims=True) for points in (start, end))
    tangents = np.linalg.svd(normal[near].mean(axis=1)[:, None])[2][:, 1:]
    flat = was @ tangents.mT
    _, stretch, directions = np.linalg.svd(np.linalg.pinv(flat) @ now)
    major = directions[:, 0]
    major *= np.where(major[:, 2:] < 0, -1, 1)
    width, narrow = np.linalg.svdvals(flat).T
    return np.where((narrow > 0.2 * width)[:, None], np.hstack([stretch, major]), np.nan)


def _z_disagreement(start: Array, end: Array) -> str | None:
    if len(start) < 10:
        return None
    start, end = start - start.mean(axis=0), end - end.mean(axis=0)
    wide, _, thin = np.linalg.svdvals(start)
    if thin < 0.05 * wide:
        return None
    fit = Transform(np.linalg.lstsq(start, end)[0].T)
    if 1 / _Z_DISAGREEMENT < fit.z_stretch / fit.lateral_stretch < _Z_DISAGREEMENT:
        return None
    return (
        f"z stretched by {fit.z_stretch:.2f}, but y and x by {fit.lateral_stretch:.2f}. If the stem grew "
        "during a scan, give that frame a z_correction in the sample sheet."
    )


def _divisions(after: pd.DataFrame, walls: pd.DataFrame) -> pd.DataFrame:
    """Rows for the cells that have exactly one sister."""
    sisters = after[after.groupby("previous").label.transform("size") == 2]
    family = sisters.groupby("previous")
    pair = pd.MultiIndex.from_arrays([family.label.transform("min"), family.label.transform("max")])
    normal = walls.set_index(["label_a", "label_b"])[NORMAL].reindex(pair).to_numpy(float)
    surface = family[NORMAL].transform("mean").to_numpy(float)
    along = np.abs((normal * surface).sum(axis=1)) / np.linalg.norm(surface, axis=1).clip(1e-9)
    return pd.DataFrame(
        {
            "sister_asymmetry": (2 * sisters.volume_um3 / family.volume_um3.transform("sum") - 1).abs(),
            **{f"division_{name}": values for name, values in zip(NORMAL, normal.T, strict=True)},
            "division_angle_deg": np.degrees(np.arccos(along.clip(0, 1))),
        }
    )
