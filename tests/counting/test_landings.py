import numpy as np
import pandas as pd
import pytest

from cytoloom.counting.corners import parse_polygon
from cytoloom.counting.landings import find_landings
from cytoloom.counting.records import CORNER, SIGHTING, Watch
from cytoloom.counting.settings import MosquitoSettings

FRAMES, EVERY = 301, 6
SQUARE = [(0, 0), (200, 0), (200, 100), (0, 100)]


def sitting(first, last, x, y=50, confidence=0.9, step=0, unseen=()):
    """Sightings of a mosquito 20 pixels long, which moves along x by `step` a frame."""
    rows = []
    for frame in range(0, FRAMES, EVERY):
        if first <= frame <= last and frame not in unseen:
            at = x + step * (frame - first)
            span = max(first, frame - EVERY + 1), min(last, frame + EVERY - 1)
            rows.append((frame, at, y, 20, confidence, at, y, at / 200, y / 100, min(at, 200 - at), *span))
    return rows


def landings_of(*insects, hidden=range(0)):
    frames = pd.DataFrame({"frame": range(FRAMES), "time_s": np.arange(FRAMES) / 30})
    looks = [frame for frame in range(0, FRAMES, EVERY) if frame not in hidden]
    windows = [(frame, corner, *place, *place) for frame in looks for corner, place in enumerate(SQUARE)]
    sightings = pd.DataFrame(sorted(row for rows in insects for row in rows), columns=SIGHTING, dtype=float)
    return find_landings(
        Watch(
            frames.assign(has_window=~frames.frame.isin(hidden)),
            pd.DataFrame(windows, columns=CORNER),
            sightings.astype(dict.fromkeys(("frame", "first_frame", "last_frame"), int)),
        )
    )


def spans(found):
    return list(zip(found.landings.start_frame, found.landings.end_frame, strict=True))


def test_landings_are_timed_to_the_frame_and_add_up_to_the_counts():
    found = landings_of(sitting(0, 300, 30), sitting(40, 130, 42))
    assert spans(found) == [(0, 300), (40, 130)]
    assert found.counts["count"].tolist() == [1 + (40 <= frame <= 130) for frame in range(FRAMES)]
    assert found.landings.stay_s[1] == pytest.approx(91 / 30)
    assert found.landings.start_seen.tolist() == found.landings.end_seen.tolist() == [False, True]
    assert found.places(50).x_px.tolist() == [30, 42]


def test_a_mosquito_that_is_missed_for_a_moment_lands_once():
    assert spans(landings_of(sitting(10, 200, 30, unseen=(60, 66, 72, 120)))) == [(10, 200)]


def test_a_walker_counts_from_when_it_steps_off_the_glove():
    ((start, end),) = spans(landings_of(sitting(0, 200, -30, step=0.5)))
    assert 54 <= start <= 66 and end == 200


@pytest.mark.parametrize(
    "insect",
    [
        sitting(60, 61, 30),
        sitting(0, 60, 10, step=2.2),
        sitting(0, 300, -15),
        sitting(0, 300, 30, confidence=0.2),
        [],
    ],
    ids=["passing", "flying slowly", "on the glove", "a mole", "nothing"],
)
def test_what_does_not_count(insect):
    found = landings_of(insect)
    assert found.landings.empty and found.counts["count"].sum() == 0 and found.places(60).empty


def test_a_landing_on_a_mole_lasts_only_while_the_mosquito_is_there():
    mole = sitting(0, 300, 30, confidence=0.2, unseen=range(100, 201))
    assert spans(landings_of(mole, sitting(100, 200, 30))) == [(100, 200)]


def test_counts_are_empty_while_the_window_is_out_of_view():
    found = landings_of(sitting(60, 200, 30), hidden=range(60))
    assert found.counts["count"].isna().tolist() == [frame < 60 for frame in range(FRAMES)]
    assert not found.landings.start_seen[0]


@pytest.mark.parametrize(
    "typed",
    ["0,0 200,0 200,100 0,100", "(0, 0); (200, 0); (200, 100); (0, 100); (0, 0)", SQUARE, np.array(SQUARE)],
)
def test_a_window_may_be_typed_in_several_ways(typed):
    assert MosquitoSettings(window=typed).window == tuple(SQUARE)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("0,0 200,100 200,0 0,100", "cross"),
        ("0,0 200,100", "3 to 200 corners"),
        ("0.1,0.1 0.9,0.1 0.9,0.9", "under 100 pixels"),
        ("left,0 1,1 2,2", "not a pair of numbers"),
    ],
)
def test_a_bad_window_is_refused(typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_polygon(typed)


def test_a_doubtful_mark_counts_only_if_it_is_seen_to_come_or_go():
    sure, hair, faint = (
        sitting(0, 300, 30),
        sitting(0, 300, 80, confidence=0.42),
        sitting(40, 130, 120, 50, 0.42),
    )
    assert spans(landings_of(hair)) == []
    assert spans(landings_of(sure, hair, sitting(20, 90, 160), faint)) == [(0, 300), (20, 90), (40, 130)]
