"""A slab of 4 um cubes under an open top, whose every measure is known."""

import numpy as np
import pandas as pd
import pytest

from cytoloom.frames import LabelFrame
from cytoloom.geometry.moments import moments
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.measurement.step import measure
from cytoloom.measurement.tissue import measure_tissue
from cytoloom.measurement.tissue_growth import measure_growth
from cytoloom.registration.cell_graph import describe, outer_layer

BRICKS = np.pad(
    np.kron(np.arange(1, 197).reshape(4, 7, 7), np.ones((4, 4, 4), int)), ((2, 0), (0, 0), (0, 0))
)
MIDDLE = 25


def tables(labels, voxel, frame):
    cells, walls = measure_tissue(labels, voxel)
    shape = moments(labels, voxel)
    cells[["z_um", "y_um", "x_um"]] = shape.centre
    edge = ((shape.start == 0) | (shape.stop == labels.shape)).any(axis=1)
    previous = pd.array(cells.label.replace(999, MIDDLE) if frame else [None] * len(cells), "Int64")
    cells = cells.assign(
        frame=frame, time_min=120 * frame, volume_um3=shape.volume, at_edge=edge, previous=previous
    )
    return cells, walls.assign(frame=frame)


def growth(labels, voxel):
    parts = zip(tables(BRICKS, (1.0, 1.0, 1.0), 0), tables(labels, voxel, 1), strict=True)
    cells, flags = measure_growth(*map(pd.concat, parts))
    assert cells[cells.frame == 0].volume_growth.isna().all()
    return cells[cells.frame == 1].set_index("label"), flags


def test_a_label_that_covers_the_outside_is_the_outside():
    labels = np.pad(BRICKS, ((8, 0), (0, 0), (0, 0))) + 1
    measured = measure(labels, (1.0, 1.0, 1.0), MeasureSettings(method="tissue"))
    assert measured.cells.layer.tolist() == [""] + ["L1"] * 49 + ["L2"] * 49 + ["inner"] * 98
    assert "Label 1 covers the outside" in measured.flags[0]
    assert outer_layer(describe(LabelFrame(labels, (1.0, 1.0, 1.0)))).moments.label.tolist() == [
        *range(2, 51)
    ]


def test_layers_neighbours_and_walls():
    cells, walls = measure_tissue(BRICKS, (1.0, 0.5, 0.5))
    assert cells.layer.tolist() == ["L1"] * 49 + ["L2"] * 49 + ["inner"] * 98
    cell = cells.set_index("label").loc[MIDDLE]
    assert (cell.neighbours, cell.outer_wall_area_um2, cell.wall_area_um2, cell.normal_z) == (5, 4, 40, -1)
    wall = walls.set_index(["label_a", "label_b"]).loc[MIDDLE, MIDDLE + 1]
    assert np.allclose(wall, [8, 0, 0, 1])


def test_lines_of_background_between_cells_are_not_the_outside():
    lined = BRICKS.copy()
    lined[5::4] = lined[:, 3::4] = lined[:, :, 3::4] = 0
    cells = measure_tissue(lined[:-1, :-1, :-1], (1.0, 1.0, 1.0))[0].set_index("label")
    assert cells.layer[[MIDDLE, MIDDLE + 49, MIDDLE + 98]].tolist() == ["L1", "L2", "inner"]


def test_no_outside_and_no_cells():
    assert set(measure_tissue(BRICKS[2:], (1.0, 1.0, 1.0))[0].layer) == {""}
    assert all(table.empty for table in measure_tissue(0 * BRICKS, (1.0, 1.0, 1.0)))


def test_growth_along_x():
    cells, flags = growth(BRICKS, (1.05, 1.0, 1.2))
    cell = cells.loc[MIDDLE]
    assert cell.volume_growth == pytest.approx(1.26)
    assert cell.area_growth_per_h == pytest.approx(np.log(1.2) / 2)
    assert np.allclose([cell.growth_major, cell.growth_minor, cell.growth_direction_x], [1.2, 1, 1])
    assert not flags and not cell.growth_doubtful
    assert cells.growth_doubtful[1]


def test_a_stretch_of_z_alone_is_flagged():
    cells, flags = growth(BRICKS, (1.3, 1.02, 1.02))
    assert cells.growth_doubtful.all()
    assert "z stretched by 1.30, but y and x by 1.02" in flags[0]


@pytest.mark.parametrize(("part", "angle"), [(np.s_[2:6, 12:16, 15], 90), (np.s_[5, 12:16, 12:16], 0)])
def test_division_plane_and_asymmetry(part, angle):
    divided = BRICKS.copy()
    divided[part] = 999
    sisters = growth(divided, (1.0, 1.0, 1.0))[0].loc[[MIDDLE, 999]]
    assert np.allclose(sisters[["sister_asymmetry", "division_angle_deg", "volume_growth"]], [0.5, angle, 1])
