import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.moments import moments
from cytoloom.geometry.overlaps import overlaps
from cytoloom.geometry.relabel import consecutive

label_images = arrays(np.int64, (3, 4, 5), elements=st.sampled_from([0, 1, 7, 300, 2**30]))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(label_images)
def test_any_labels_keep_their_names_sizes_and_centres(labels):
    compact, names = consecutive(labels)
    assert np.array_equal(names[compact], labels)
    cells = moments(labels, (2, 1, 1))
    assert np.array_equal(cells.label, names[1:])
    for label, volume, centre in zip(cells.label, cells.volume, cells.centre, strict=True):
        assert volume == 2 * np.sum(labels == label)
        assert centre == pytest.approx(np.argwhere(labels == label).mean(axis=0) * (2, 1, 1))
    pairs, shared = overlaps(labels, labels)
    assert np.array_equal(pairs[:, 0], cells.label)
    assert np.array_equal(2 * shared, cells.volume)


def test_a_slanted_wall_has_its_true_area():
    _, y, x = np.indices((10, 60, 60))
    pairs, area = contacts(np.where(x > y, 4, 9), (1, 1, 1))
    assert pairs.tolist() == [[4, 9]]
    assert area[0] == pytest.approx(10 * 60 * np.sqrt(2), rel=0.03)
