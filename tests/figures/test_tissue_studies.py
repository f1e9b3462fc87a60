import networkx as nx
import numpy as np
from figures.baselines.h_minima import watershed_cells, without_outside
from figures.baselines.level_sets import level_set_cells
from figures.studies.lineage_checks import Series, lineage_lengths
from figures.studies.meristems import SLICE, VOXEL, grow, photograph

from cytoloom.frames import LabelFrame
from cytoloom.scoring.labels import f1


def test_the_baselines_are_no_straw_men():
    [labels] = grow(7, 1, 3).labels
    plane = photograph(labels, 60, 0)[SLICE]
    assert f1(labels[SLICE], without_outside(watershed_cells(plane, 0.7, 0.1))) > 0.85
    assert f1(labels[SLICE], level_set_cells(plane, 1.2, 0.002, 3)) > 0.75


def test_only_true_links_count_whatever_the_labels_are_called():
    labels = [np.array([[row]]) for row in ([1, 1, 2], [3, 4, 5], [6, 7, 8])]
    found = [LabelFrame(10 * frame, VOXEL) for frame in labels]
    series = Series(found, labels, [{}, {3: 1, 4: 1, 5: 2}, {6: 3, 7: 4, 8: 5}])
    links = [(0, 10, 30), (0, 10, 40), (0, 20, 50), (1, 30, 60), (1, 50, 70)]
    lineage = nx.DiGraph(((frame, mother), (frame + 1, cell)) for frame, mother, cell in links)
    assert len(series.right(lineage).edges) == 4
    assert sorted(lineage_lengths(series.right(lineage))) == [1, 2]
    assert series.divisions(lineage) == (1, 1)
