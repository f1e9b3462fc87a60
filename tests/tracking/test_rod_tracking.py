from itertools import islice

import numpy as np
import pandas as pd
import pytest

from cytoloom.errors import InputError
from cytoloom.frames import LabelFrame
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.rods import paint
from cytoloom.registration.step import register
from cytoloom.registration.transform import Transform
from cytoloom.scoring.labels import f1
from cytoloom.scoring.lineages import score_lineage
from cytoloom.simulation.colony import Strain, grow_colony
from cytoloom.tracking.lineage import lineage_graph
from cytoloom.tracking.settings import TrackSettings
from cytoloom.tracking.step import follow, track

VOXEL = (0.15, 0.15, 0.15)
DRIFT = np.array([0.1, 1.6, -1.1])


def filmed(cells, frames, frames_a_doubling, seed=1, cocci=0.0, field=22):
    """Labels are those of the simulator, plus 1000 a frame."""
    colony = grow_colony(Strain(cocci=cocci), cells, seed, frames_a_doubling=frames_a_doubling, chamber=13)
    series, tables = [], []
    for index, snapshot in enumerate(islice(colony, frames)):
        shift = np.array([0.8, field / 2, field / 2]) + (index - frames / 2) * DRIFT
        labels = paint(snapshot.rods.moved(shift), (60, round(field / 0.15), round(field / 0.15)), VOXEL)
        series.append(LabelFrame(np.where(labels, labels + 1000 * index, 0), VOXEL))
        table = pd.DataFrame({"frame": index, "label": snapshot.rods.label + 1000 * index})
        previous = pd.Series(snapshot.previous + 1000 * (index - 1))
        table["previous"] = previous.where(previous.isin(tables[-1]["label"] if tables else []), 0)
        tables.append(table[table["label"].isin(np.unique(series[-1].labels))])
    return series, pd.concat(tables)


@pytest.fixture(scope="module")
def film():
    return filmed(100, 4, 8)


def lasting(truth):
    """The simulator's labels of the cells that are in every frame."""
    count = (truth["label"] % 1000).value_counts()
    return sorted(count.index[count == truth["frame"].nunique()])


def with_frame(frames, index, labels):
    return [*frames[:index], LabelFrame(labels, VOXEL), *frames[index + 1 :]]


@pytest.mark.parametrize(
    ("frames_a_doubling", "cocci", "links", "divisions"),
    [(8, 0, 0.996, 0.99), (4, 0, 0.95, 0.88), (4, 0.5, 0.95, 0.88)],
)
def test_a_dense_drifting_colony(frames_a_doubling, cocci, links, divisions):
    frames, truth = filmed(200, 3, frames_a_doubling, cocci=cocci)
    scores = score_lineage(truth, track(frames))
    assert scores["link_f1"] >= links
    assert scores["division_f1"] >= divisions


@pytest.mark.parametrize("seed", range(3))
def test_a_colony_from_its_first_cell(seed):
    frames, truth = filmed(1, 10, 4, seed, field=30)
    assert score_lineage(truth, track(frames))["link_f1"] == 1


def test_cells_enter_and_leave():
    frames, truth = filmed(200, 3, 8, field=12)
    assert score_lineage(truth, track(frames))["link_f1"] > 0.95


def test_drift(film):
    for transform in register(film[0]):
        assert np.linalg.norm(transform.shift - DRIFT) < 0.3


def test_a_division_ends_a_track_and_the_table_is_the_graph(film):
    graph = track(film[0])
    for mother, cell in graph.edges:
        own, hers = graph.nodes[cell], graph.nodes[mother]
        if graph.out_degree(mother) == 1:
            assert own == hers
        else:
            assert own["parent_track"] == hers["track"] != own["track"]
    table = pd.concat(step.table for step in follow(film[0], final=range(len(film[0]))))
    assert not table.duplicated(["frame", "track"]).any()
    assert set(lineage_graph(table).edges) == set(graph.edges)


def test_a_one_frame_gap_is_closed(film):
    frames, truth = film
    cell = lasting(truth)[5]
    frames = with_frame(frames, 1, np.where(frames[1].labels == 1000 + cell, 0, frames[1].labels))
    graph = track(frames)
    assert graph.has_edge((0, cell), (2, 2000 + cell))
    *_, after_gap = islice(follow(frames, final=range(len(frames))), 3)
    assert after_gap.table.set_index("label")["previous"].isna()[2000 + cell]
    assert track(frames, settings=TrackSettings(close_gaps=False)).in_degree((2, 2000 + cell)) == 0


def test_an_empty_frame_is_bridged(film):
    frames, truth = film
    graph = track(with_frame(frames, 1, np.zeros_like(frames[1].labels)))
    assert all(graph.has_edge((0, cell), (2, 2000 + cell)) for cell in lasting(truth))


def test_a_false_merge_and_a_false_split_are_mended_unless_final(film):
    frames, truth = film
    cells = np.array(lasting(truth)) + 1000
    labels = frames[1].labels.copy()
    pair = next(pair for pair in contacts(labels, VOXEL)[0] if np.isin(pair, cells).all())
    labels[labels == pair[1]] = pair[0]
    broken = np.argwhere(labels == np.setdiff1d(cells, pair)[3])
    along = broken[:, np.ptp(broken, axis=0).argmax()]
    labels[tuple(broken[along > along.mean()].T)] = 1999
    spoiled, given = with_frame(frames, 1, labels), labels.copy()

    steps = list(follow(spoiled))
    assert [step.mended for step in steps] == [False, True, False, False]
    assert f1(frames[1].labels, steps[1].frame.labels, iou=0.75) == 1
    assert steps[1].table["previous"].notna().all()
    assert np.array_equal(labels, given)
    assert not any(step.mended for step in follow(spoiled, final={1}))


def test_fixed_links_hold_even_where_registration_failed(film):
    frames, truth = film
    first, second = lasting(truth)[:2]
    parents = {1: np.array([[1000 + second, first]])}
    assert list(track(frames[:2], parents=parents).successors((0, first))) == [(1, 1000 + second)]
    failed = track(frames[:2], [Transform(failure="too few cells")], parents=parents)
    assert list(failed.edges) == [((0, first), (1, 1000 + second))]
    with pytest.raises(InputError, match="names label 999"):
        track(frames[:2], parents={1: np.array([[1000 + second, 999]])})


def test_unrelated_frames_are_flagged(film):
    other = filmed(100, 1, 8, seed=5)[0]
    assert list(follow([film[0][0], other[0]]))[1].flags
    assert not any(step.flags for step in follow(film[0]))


def test_frames_are_read_once_and_one_ahead(film):
    reads = []

    class Lazy(list):
        def __getitem__(self, index):
            reads.append(index)
            return super().__getitem__(index)

    for step in follow(Lazy(film[0])):
        assert reads == list(range(min(step.index + 2, 4)))


def test_no_frames_and_no_cells():
    empty = LabelFrame(np.zeros((3, 3, 3), np.uint8), VOXEL)
    assert len(track([])) == len(track([empty] * 3, register([empty] * 3))) == 0
