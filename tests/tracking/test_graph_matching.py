import numpy as np
import pandas as pd
import pytest
import tifffile

from cytoloom import LabelFrame, register, track
from cytoloom.registration.cell_graph import describe
from cytoloom.registration.local_graphs import graph_seeds
from cytoloom.registration.settings import RegisterSettings
from cytoloom.registration.step import registration_flags
from cytoloom.simulation.tissue import Dome, grow_dome
from cytoloom.tracking.settings import TrackSettings
from cytoloom.tracking.step import follow

LANDMARKS, GRAPH = RegisterSettings(method="landmarks"), TrackSettings(method="graph")


def film(seed, frames=2, **options):
    options = {"radius_um": 21, "voxel": (0.8, 0.7, 0.7)} | options
    return list(grow_dome(frames, Dome(**options), seed))


def links(frames, settings=LANDMARKS, parents=None):
    lineage = track(frames, register(frames, settings, parents=parents), GRAPH, parents=parents)
    return {(label, parent) for (_, parent), (_, label) in lineage.edges}


def assert_found(found, truth, recall=0.95):
    truth = set(map(tuple, truth))
    assert len(found & truth) > recall * len(truth)
    assert len(found & truth) > 0.98 * len(found)


@pytest.fixture(scope="module")
def pair():
    return film(0)


@pytest.mark.parametrize(("seed", "stretch"), [(1, 0.8), (2, 1.0), (3, 1.35)])
def test_any_turn_with_tilt_shift_stretch_and_a_new_zoom(seed, stretch):
    first, second = film(seed, tilt_degrees=10)
    moved = np.pad(second.cells.labels, ((0, 0), (58, 0), (0, 0))).repeat(2, axis=2)
    assert_found(links([first.cells, LabelFrame(moved, (0.8 * stretch, 0.7, 0.35))]), second.parents, 0.93)


def test_cells_leave_and_enter_the_field(pair):
    before, after = pair[0].cells.labels[:, 22:], pair[1].cells.labels[:, :, :-22]
    seen = np.isin(pair[1].parents[:, 0], after) & np.isin(pair[1].parents[:, 1], before)
    frames = [LabelFrame(labels, pair[0].cells.voxel) for labels in (before, after)]
    assert_found(links(frames), pair[1].parents[seen], 0.9)


def test_a_label_that_covers_the_outside_is_not_linked(pair):
    frames = [LabelFrame(frame.cells.labels + 1, frame.cells.voxel) for frame in pair]
    found = links(frames)
    assert_found(found, pair[1].parents + 1)
    assert not any(1 in link for link in found)


def test_more_than_two_descendants_over_a_long_gap():
    frames = film(3, 4, radius_um=19, apex_growth=1.35, rim_growth=1.5)
    ancestor = dict(frames[1].parents)
    for frame in frames[2:]:
        ancestor = {label: ancestor[parent] for label, parent in frame.parents if parent in ancestor}
    found = links([frames[0].cells, frames[3].cells])
    assert_found(found, ancestor.items(), 0.5)
    assert np.bincount([parent for _, parent in found]).max() > 2


@pytest.mark.parametrize("on_surface", [True, False])
def test_the_first_seed_has_the_turn(pair, on_surface):
    cells = pair[0].cells
    turned = LabelFrame(np.rot90(cells.labels, 1, (1, 2)), cells.voxel)
    seed = next(graph_seeds(describe(cells), describe(turned), 1, 1, on_surface))
    assert np.allclose(seed.transform.matrix, [[1, 0, 0], [0, 0, -1], [0, 1, 0]], atol=0.1)


def test_another_plant_after_a_long_gap_is_left_unlinked():
    grown = film(4, 4, radius_um=19, apex_growth=1.35, rim_growth=1.5)[3]
    assert not links([film(3, 1, radius_um=19)[0].cells, grown.cells])


def test_single_slices():
    first, second = film(5, radius_um=30, tilt_degrees=0, shift_um=0, apex_growth=1.05, rim_growth=1.05)
    frames = [LabelFrame(frame.cells.labels[-4:-3], frame.cells.voxel) for frame in (first, second)]
    found, truth = links(frames), set(map(tuple, second.parents))
    assert len(found & truth) > max(60, 0.9 * len(found))


def test_another_plant_is_reported_and_left_unlinked(pair):
    frames = [pair[0].cells, film(9, 1)[0].cells]
    transforms = register(frames, LANDMARKS)
    assert "Frames 5 and 6 could not be registered" in registration_flags(transforms, [5, 6])[0]
    assert not track(frames, transforms, GRAPH).edges


def test_a_turned_pair_without_registration_is_flagged_not_mislinked(pair):
    frames = [pair[0].cells, LabelFrame(np.rot90(pair[0].cells.labels, 1, (1, 2)), pair[0].cells.voxel)]
    later = list(follow(frames, register(frames, RegisterSettings(method="none")), GRAPH))[1]
    assert later.table.previous.isna().all()
    assert "do not line up" in later.flags[0]


@pytest.mark.parametrize("cells", [0, 1, 5])
def test_too_few_cells_fail_with_a_reason(pair, cells):
    few = LabelFrame(pair[1].cells.labels * (pair[1].cells.labels <= cells), pair[1].cells.voxel)
    assert "too few cells" in register([pair[0].cells, few], LANDMARKS)[0].failure


def test_a_few_parents_rescue_a_pair(pair):
    on_its_side = LabelFrame(np.rot90(pair[1].cells.labels, 1, (0, 1)), (0.7, 0.8, 0.7))
    frames = [pair[0].cells, on_its_side]
    assert register(frames, LANDMARKS)[0].failed
    assert_found(links(frames, parents={1: pair[1].parents[::40]}), pair[1].parents, 0.93)


@pytest.mark.parametrize("model", ["rigid", "affine"])
def test_stiffer_maps_still_seed_the_tracker(pair, model):
    frames, settings = [frame.cells for frame in pair], RegisterSettings(method="landmarks", model=model)
    transform = register(frames, settings)[0]
    assert not len(transform.knots)
    assert np.isclose(np.linalg.det(transform.matrix), 1) == (model == "rigid")
    assert_found(links(frames, settings), pair[1].parents)


def test_mutual_information_follows_a_small_turn():
    first, second = film(4, turn_degrees=4, tilt_degrees=2)
    settings = RegisterSettings(method="mutual_information")
    assert_found(links([first.cells, second.cells], settings), second.parents)


def test_neighbouring_frames_part_a_merged_cell():
    frames = [frame.cells for frame in film(6, 3, apex_growth=1.01, rim_growth=1.01)]
    labels = frames[1].labels
    row = labels[len(labels) // 2, labels.shape[1] // 2]
    a, b = row[np.flatnonzero(np.diff(row))[2:4]]
    frames[1] = LabelFrame(np.where(labels == b, a, labels), frames[1].voxel)
    transforms = register(frames, LANDMARKS)
    mended = list(follow(frames, transforms, GRAPH))[1].frame.labels
    assert np.bincount(mended[labels == a]).argmax() != np.bincount(mended[labels == b]).argmax()
    assert not list(follow(frames, transforms, GRAPH, final=[1]))[1].mended


def test_p194_against_the_expert(data):
    sizes = {"t1": 0.3906, "t2": 0.3894}
    frames = [
        LabelFrame(tifffile.imread(data / f"tissue/p194_{t}_labels.tif"), (size,) * 3)
        for t, size in sizes.items()
    ]
    truth = pd.read_csv(data / "tissue/p194_lineage.csv.gz")
    assert len(links(frames) & set(zip(truth.label, truth.parent, strict=True))) >= 0.9 * len(truth)
