from dataclasses import replace

import numpy as np
import pytest

from cytoloom.reporting.doubts import remarks, signal_to_noise
from cytoloom.reporting.estimates import summarise
from cytoloom.reporting.wording import frame_ranges, title


def raised(results, **changes):
    return [(remark.text, remark.where) for remark in remarks(replace(results, flags={}, **changes), [0, 2])]


def test_a_clean_sample_raises_nothing(film):
    assert raised(film("a")) == []


def test_flags_that_differ_in_their_numbers_are_told_once(film):
    found = [(remark.text, remark.where) for remark in remarks(film("a"), [])]
    assert found == [
        ("Channel a is odd.", ""),
        ("3% is saturated.", "frames 5\N{EN DASH}6; figures for frame 5"),
    ]


def test_flags_for_the_whole_sample_all_stay(film):
    results = replace(film("a"), flags={None: ["Frames 5 and 6 failed.", "Frames 6 and 7 failed."]})
    assert remarks(results, [])[0].text == "Frames 5 and 6 failed. Frames 6 and 7 failed."


def test_low_signal(film):
    ((text, _),) = raised(film("a", contrast=8))
    assert text.startswith("Low signal")


@pytest.mark.parametrize("walls", [False, True])
def test_signal_to_noise_is_contrast_over_noise(walls):
    labels = np.arange(16).reshape(1, 4, 4).repeat(32, 1).repeat(32, 2) % (16 if walls else 2)
    stained = labels > 0
    if walls:
        stained = (
            np.diff(labels, axis=1, prepend=labels[:, :1]) | np.diff(labels, prepend=labels[..., :1])
        ) != 0
    image = np.random.default_rng(0).normal(50 + 30 * stained, 10)
    assert signal_to_noise(image, labels, walls) == pytest.approx(3, rel=0.1)


def test_doubtful_cells(film):
    results = film("a")
    cells = results.cells.assign(confidence=np.where(results.cells["frame"] == 6, 0.2, 0.9))
    assert raised(results, cells=cells) == [("Doubtful cells: 100% have a confidence under 0.5.", "frame 6")]


def test_broken_tracks_count_only_away_from_the_edge(film):
    results = film("a")
    cells = results.cells.assign(parent_track=np.nan)
    assert raised(results, cells=cells) == [
        ("Broken tracks: 100% of the cells have no link to an earlier frame.", "frame 7"),
        ("Broken tracks: 100% of the cells have no link to a later frame.", "frame 6"),
    ]
    assert not [text for text, _ in raised(results, cells=cells.assign(at_edge=True)) if "Broken" in text]


def test_an_empty_frame_and_missing_times(film):
    results = film("a")
    found = raised(
        results, cells=results.cells.query("frame != 6"), frames=results.frames.assign(time_min=np.nan)
    )
    assert ("No cells were found.", "frame 6") in found
    assert any("--interval" in text for text, _ in found)


def test_estimates_are_typed_as_settings():
    found = summarise({0: {"a.h": 1e-5, "a.v": np.array([1.0, -0.0])}, 1: {"a.h": 3e-5}, 2: {"a.h": 2e-5}})
    assert [(one.value, one.span) for one in found] == [("0.00002", "1e-05 to 3e-05"), ("[1, 0]", "")]


def test_wording():
    assert frame_ranges([7, 0, 1, 2]) == "frames 0\N{EN DASH}2, 7"
    assert title("elongation_um_per_h") == "Elongation (µm/h)"
    assert title("intensity_mean_GFP_um") == "Mean intensity, GFP_um"
