import numpy as np
import pandas as pd
import pytest

from cytoloom.frames import LabelFrame
from cytoloom.registration.transform import Transform
from cytoloom.reporting.results import RunRecord, SampleResults
from cytoloom.reporting.step import preview

VOXEL = (0.2, 0.1, 0.1)


def filmed(name, kind="biofilm", rows=4, contrast=100):
    """Frames 5 to 7 of box-shaped cells, one above the other. Each divides before the last frame."""
    records, labels = [], np.zeros((3, 12, 48, 64), np.uint32)
    for position in range(3):
        for row in range(rows):
            halves = [(4, 30), (32, 58)] if position == 2 else [(4, 40 + 10 * position)]
            for half, (left, right) in enumerate(halves):
                label = 100_000 + 10 * row + half
                labels[position, 3:8, 4 + 10 * row : 12 + 10 * row, left:right] = label
                born = position == 2
                track, parent = (rows + 1 + 2 * row + half, row + 1) if born else (row + 1, None)
                length = (right - left) / 10
                records.append(
                    (5 + position, label, track, parent, 1.0, row + 0.75, (left + right) / 20, length)
                )
    names = ["frame", "label", "track", "parent_track", "z_um", "y_um", "x_um", "length_um"]
    cells = pd.DataFrame(records, columns=names).astype(dict.fromkeys(names[:4], "Int64"))
    cells = cells.assign(
        volume_um3=cells["length_um"] * 0.8, at_edge=False, shape_class="rod", confidence=0.9
    )
    frames = pd.DataFrame({"sample": name, "frame": [5, 6, 7], "time_min": [0.0, 10, 20]})
    frames = frames.assign(cell_count=[rows, rows, 2 * rows], substrate_offset_um=0.5)
    frames[["substrate_normal_z", "substrate_normal_y", "substrate_normal_x"]] = [1.0, 0, 0]
    if kind == "tissue":
        growth = np.where(cells["frame"] > 5, 1 + cells["y_um"] / 10, np.nan)
        cells = cells.assign(
            normal_z=-1.0, volume_growth=growth, growth_anisotropy=growth, growth_doubtful=True
        )
        cells = cells.assign(growth_direction_y=0.0, growth_direction_x=1.0)
    tracks = cells[["track", "parent_track"]].drop_duplicates().assign(division_time_min=20.0)
    images = np.random.default_rng(0).normal(contrast * (labels > 0), 10).astype(np.float32)
    return SampleResults(
        name,
        kind,
        cells,
        frames,
        tracks,
        [LabelFrame(frame, VOXEL) for frame in labels],
        lambda stage, position: labels[position] if stage == "unrefined" else images[position],
        [Transform(shift=np.array([0, 0.3, 0.4])), Transform(failure="too few cells")],
        estimates={
            5: {"segment.cell_width": 0.8},
            6: {"segment.cell_width": 0.9},
            7: {"segment.cell_width": 1.2},
        },
        flags={None: [f"Channel {name} is odd."], 5: ["3% is saturated."], 6: ["12% is saturated."]},
        corrected=[6],
    )


@pytest.fixture(scope="session")
def film():
    return filmed


@pytest.fixture(scope="session")
def hostile():
    return "=1+1<img src=x onerror=alert(1)></script>$\\bad{$"


@pytest.fixture(scope="session")
def colony(hostile):
    """A preview and its PDF files."""
    return preview(filmed(hostile))


@pytest.fixture(scope="session")
def nothing():
    return preview(filmed("empty", rows=0))


@pytest.fixture(scope="session")
def run():
    settings = {
        "deconvolve": {"method": "richardson_lucy", "iterations": 7},
        "segment": {"method": "unet", "image": "prepared", "cell_width": None},
    }
    return RunRecord(
        "biofilm", list(settings), settings, {"cytoloom": "0.1.0"}, units={"segment.cell_width": "um"}
    )
