import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation
from skimage.measure import regionprops_table

from cytoloom import InputError, measure
from cytoloom.geometry.rods import Rods, paint, straight_rods
from cytoloom.io.measurements import read_measurements, write_measurements
from cytoloom.measurement import columns
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.simulation.colony import Strain, grow_colony

VOXEL = (0.1, 0.1, 0.1)
RADIUS, FLOOR = 0.4, 0.53


def rods_at(centres, directions, cylinder=1.6):
    count = len(centres)
    directions = np.broadcast_to(directions, (count, 3)).astype(float)
    return straight_rods(
        np.arange(1, count + 1),
        np.array(centres, float),
        directions,
        np.full(count, cylinder),
        np.full(count, RADIUS),
    )


def stack(layers):
    """Rods along x, 0.9 um apart in z and y and 2.5 um in x. Each layer is (rows, columns)."""
    centres = [
        (FLOOR + RADIUS + 0.9 * layer, 1.02 + 0.9 * row, 2.01 + 2.5 * column)
        for layer, (rows, columns) in enumerate(layers)
        for row in range(rows)
        for column in range(columns)
    ]
    return rods_at(centres, [0, 0, 1])


def framed(rods):
    rods = rods.moved(1.03 - rods.axis.min(axis=(0, 1)))
    return paint(rods, tuple((rods.axis.max(axis=(0, 1)) * 10 + 11).astype(int)), VOXEL)


@pytest.fixture(scope="module")
def colony():
    return next(grow_colony(Strain(), 90, seed=2, chamber=9)).rods.thinned(0.9)


def test_a_regular_block_has_the_statistics_of_its_lattice():
    made = measure(
        paint(stack([(12, 6)] * 4), (50, 125, 170), VOXEL), VOXEL, MeasureSettings(neighbourhood=2.6)
    )
    cells, frame = made.cells, made.frame
    assert cells.neighbour_distance_um.to_numpy() == pytest.approx(0.9, abs=0.01)
    assert cells.nematic_order.to_numpy() == pytest.approx(1, abs=0.01)
    assert cells.tilt_deg.max() < 1
    assert cells.substrate_distance_um.to_numpy() == pytest.approx(
        np.repeat([0.4, 1.3, 2.2, 3.1], 72), abs=0.03
    )
    inner = cells[(cells.y_um.between(4.5, 7.5)) & (cells.x_um.between(6, 10)) & (cells.z_um < 1)]
    filled = (np.pi * RADIUS**2 * (1.6 + 4 / 3 * RADIUS)) / (0.9 * 0.9 * 2.5)
    assert inner.local_density.to_numpy() == pytest.approx(filled, abs=0.04)
    assert inner.surface_distance_um.to_numpy() == pytest.approx(3.05, abs=0.15)
    middle = cells[["z_um", "y_um", "x_um"]].mean()
    assert cells.centre_distance_um[0] == pytest.approx(np.linalg.norm(middle - [0.93, 1.02, 2.01]), abs=0.02)
    assert frame["cell_count"] == 288 and frame["edge_count"] == 0
    assert frame["height_um"] == pytest.approx(3.5, abs=0.05)
    assert frame["thickness_um"] == pytest.approx(3.4, abs=0.15)
    assert frame["roughness"] < 0.07
    assert frame["substrate_area_um2"] == pytest.approx(10.7 * 14.9, rel=0.05)
    assert frame["hull_volume_um3"] == pytest.approx(10.7 * 14.9 * 3.5, rel=0.1)
    assert made.flags == []


def test_a_step_in_the_biofilm_is_roughness():
    frame = measure(framed(stack([(16, 5), (8, 5), (8, 5)])), VOXEL).frame
    assert frame["thickness_um"] == pytest.approx((0.8 + 2.6) / 2, abs=0.1)
    assert frame["roughness"] == pytest.approx(0.9 / 1.7, abs=0.05)


def test_a_speck_does_not_set_the_height():
    labels = np.pad(framed(stack([(4, 2)])), ((0, 20), (0, 0), (0, 0)))
    labels[-3, 5, 5] = 99
    assert measure(labels, VOXEL).frame["height_um"] == pytest.approx(0.8, abs=0.05)


def test_angles_are_measured_from_the_substrate_and_between_neighbours():
    directions = [[0, 0, 1], [0, 1, 0], [0.5, 0.75**0.5 * 0.6, 0.75**0.5 * 0.8]]
    labels = paint(rods_at([[2, 2, 2], [3, 2, 2], [2, 2, 9]], directions), (45, 45, 110), VOXEL)
    made = measure(labels, VOXEL, MeasureSettings(substrate_normal=(2, 0, 0), substrate_offset=0.5))
    assert made.cells.tilt_deg.tolist() == pytest.approx([0, 0, 30], abs=1)
    assert made.cells.azimuth_deg[1:].tolist() == pytest.approx([90, 36.9], abs=1)
    assert made.cells.substrate_distance_um.tolist() == pytest.approx([1.5, 2.5, 1.5], abs=0.02)
    assert made.cells.nematic_order.tolist() == pytest.approx([-0.5, -0.5, np.nan], abs=0.01, nan_ok=True)
    assert "measure.substrate_normal" not in made.estimates


@pytest.mark.parametrize("degrees", [(0, 0, 180), (0, 31.8, 0), (20, 8, 3), (50, 100, 70)])
def test_a_tilted_or_upside_down_stack_gives_the_same_statistics(colony, degrees):
    turn = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
    upright = measure(framed(colony), VOXEL)
    turned = measure(framed(Rods(colony.label, colony.axis @ turn.T, colony.radius)), VOXEL)
    assert turned.estimates["measure.substrate_normal"] == pytest.approx(turn[:, 0], abs=0.01)
    for name, value in upright.frame.items():
        if not name.startswith(("substrate_normal", "substrate_offset")):
            assert turned.frame[name] == pytest.approx(value, rel=0.04, abs=0.3 if "deg" in name else 0.02), (
                name
            )
    for name, error in [("substrate_distance_um", 0.05), ("tilt_deg", 2), ("surface_distance_um", 0.25)]:
        assert (turned.cells[name] - upright.cells[name]).abs().quantile(0.95) < error, name


def test_neither_debris_under_the_glass_nor_the_edge_of_the_field_is_the_substrate(colony):
    labels = np.pad(framed(colony), ((15, 0), (0, 0), (0, 0)))[:, 25:-25]
    floor = measure(labels, VOXEL).frame["substrate_offset_um"]
    debris = paint(rods_at([[0.7, 2, 3], [1.0, 3, 7]], [0, 0, 1]), labels.shape, VOXEL)
    frame = measure(np.where(debris, debris + 9000, labels), VOXEL).frame
    assert frame["substrate_normal_z"] > 0.9999
    assert frame["substrate_offset_um"] == pytest.approx(floor, abs=0.05)


def test_a_stack_that_starts_inside_the_biofilm_is_flagged(colony):
    made = measure(framed(colony)[9:][::-1], VOXEL)
    assert made.frame["substrate_normal_z"] == -1
    assert any("substrate" in flag for flag in made.flags)


def test_cut_cells_keep_their_values_and_stay_out_of_the_medians():
    labels = paint(rods_at([[1, 1, 0], [1, 2, 0], [1, 1, 4], [1, 1, 8]], [0, 0, 1]), (20, 30, 100), VOXEL)
    imaged = np.broadcast_to(np.arange(100) < 80, labels.shape)
    image = np.float32(labels + np.random.default_rng(0).normal(size=labels.shape)) * imaged
    made = measure(labels * imaged, VOXEL, channels={"0": image})
    assert not measure(labels, VOXEL, channels={"0": np.float32(labels)}).cells.at_edge[2:].any()
    assert made.cells.at_edge.tolist() == [True, True, False, True]
    assert made.cells.length_um.notna().all()
    assert made.frame["median_length_um"] == pytest.approx(2.4, abs=0.1)


def test_shared_columns_agree_with_scikit_image(colony):
    labels, voxel = framed(colony)[::2], (0.2, 0.1, 0.1)
    image = np.random.default_rng(0).random(labels.shape, np.float32)
    cells = measure(labels, voxel, channels={"GFP": image}, confidence=np.arange(1000) / 1000).cells
    peer = regionprops_table(labels, image, ("label", "area", "centroid", "intensity_mean"), spacing=voxel)
    ours = cells[["label", "volume_um3", "z_um", "y_um", "x_um", "intensity_mean_GFP"]]
    assert ours.to_numpy() == pytest.approx(pd.DataFrame(peer).to_numpy(), rel=1e-5)
    assert cells.confidence.to_numpy() == pytest.approx(cells.label / 1000)
    assert {name.replace("GFP", "<channel>") for name in cells} <= {column.name for column in columns.CELLS}


def test_cells_are_classed_by_channel():
    labels = framed(stack([(4, 1)]))
    channels = {
        "red": np.float32(labels % 2),
        "green": np.float32(labels % 2 == 0),
        "dye": np.float32(labels),
    }
    cells = measure(labels, VOXEL, channels=channels, strains=["red", "green"]).cells
    assert cells.channel_class.tolist() == ["red", "green"] * 2
    assert cells.intensity_mean_dye.tolist() == [1, 2, 3, 4]
    with pytest.raises(InputError, match="'red' has shape"):
        measure(labels[1:], VOXEL, channels=channels)


@pytest.mark.parametrize("method", ["biofilm", "tissue"])
@pytest.mark.parametrize("shape", [(5, 9, 9), (1, 12, 12), (1, 1, 1)])
@pytest.mark.parametrize("cells", [0, 1, 2, 200])
def test_every_label_has_a_row_that_survives_its_file(tmp_path, method, shape, cells):
    labels = np.random.default_rng(cells).integers(0, cells + 1, shape, np.int32) * 3
    made = measure(
        labels, (0.3, 0.1, 0.1), MeasureSettings(method=method), channels={"a/b": np.float32(labels)}
    )
    assert made.cells.label.tolist() == np.unique(labels[labels > 0]).tolist()
    assert (made.cells[["volume_um3", "length_um", "width_um"]] > 0).all(axis=None)
    write_measurements(tmp_path / "frame.npz", made)
    again = read_measurements(tmp_path / "frame.npz")
    pd.testing.assert_frame_equal(again.cells, made.cells, check_dtype=False)
    assert again.frame == pytest.approx(made.frame, nan_ok=True)
