"""From sightings to landings, and from those to the count of each frame."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.optimize import linear_sum_assignment

from cytoloom.counting.records import Landings, Watch
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.frames import Array

_LONGEST_GAP_S = 1.5  # for which a mosquito may go unseen in its place
_JITTER, _WALK = 0.3, 2.0  # body lengths, and body lengths a second
_FARTHEST = 0.9
# What is under this share of the sure mosquitoes' length is a leg or a speck.
_SURE, _RUNT = 0.6, 0.6
_COLUMNS = {
    **dict.fromkeys(("start_frame", "end_frame"), int),
    **dict.fromkeys(("start_s", "end_s", "stay_s", "x_px", "y_px", "window_x", "window_y"), float),
    **dict.fromkeys(("length_px", "confidence"), float),
    **dict.fromkeys(("start_seen", "end_seen"), bool),
}


def find_landings(watch: Watch, settings: MosquitoSettings | None = None) -> Landings:
    """A landing is a run of sightings on the window that is sure, slow and long enough."""
    settings = settings or MosquitoSettings()
    times = watch.frames.time_s.to_numpy()
    # A frame lasts until the next one starts.
    edges = np.append(times, times[-1] + (np.median(np.diff(times)) if len(times) > 1 else 0))
    in_view = np.pad(watch.frames.has_window.to_numpy(bool), 1)
    looks = np.unique(watch.windows.frame)
    seen = watch.sightings.assign(
        time_s=times[watch.sightings.frame], look=looks.searchsorted(watch.sightings.frame)
    )
    sure = seen.length[(seen.depth > 0) & (seen.confidence > _SURE)]
    shortest = _RUNT * sure.median() if len(sure) else 0
    rows, paths = [], []
    for stay in sorted(_stays(seen.to_records(index=False), settings), key=lambda stay: stay.first_frame[0]):
        start, end = stay.first_frame[0], stay.last_frame[-1]
        seconds, lasts_throughout = edges[end + 1] - edges[start], end - start + 1 == len(times)
        if not lasts_throughout and (seconds < settings.min_stay or end == start or _is_in_flight(stay)):
            continue
        if np.median(stay.length) < shortest:
            continue
        place = stay.x[0], stay.y[0], stay.window_x[0], stay.window_y[0]
        look = np.median(stay.length), stay.confidence.mean()
        rows.append(
            (start, end, edges[start], edges[end + 1], seconds, *place, *look, *in_view[[start, end + 2]])
        )
        paths.append(np.column_stack([np.full(len(stay), len(rows)), stay.frame, stay.x, stay.y]))

    landings = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    landings.insert(0, "landing", np.arange(1, len(rows) + 1))
    arrivals, departures = (
        np.bincount(frames, minlength=len(edges)) for frames in (landings.start_frame, landings.end_frame + 1)
    )
    count = pd.Series(np.cumsum(arrivals - departures)[:-1], dtype="Int64").where(in_view[1:-1])
    corners = watch.windows.loc[
        watch.windows.frame == looks[len(looks) // 2], ["steady_x", "steady_y"]
    ].to_numpy()
    width, height = np.ptp(corners, axis=0)
    return Landings(
        watch.frames[["frame", "time_s"]].assign(count=count.array),
        landings,
        pd.DataFrame(
            np.vstack([np.zeros((0, 4)), *paths]), columns=["landing", "frame", "x_px", "y_px"]
        ).astype({"landing": int, "frame": int}),
        (corners - corners.min(axis=0)) / (width, height),
        width / height,
    )


def _stays(seen: np.recarray, settings: MosquitoSettings) -> Iterator[np.recarray]:
    """The parts of each track that lie on the window and look like a mosquito."""
    tracks = _linked(seen)
    order = np.argsort(tracks, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(tracks[order])) + 1):
        track = seen[members].view(np.recarray)
        if not len(track) or track.confidence.max() < settings.min_confidence:
            continue
        sure = median_filter(track.confidence, 7, mode="mirror") >= settings.min_confidence
        kept = np.flatnonzero(sure & (median_filter(track.depth, 7, mode="mirror") >= 0))
        for part in np.split(kept, np.flatnonzero(np.diff(track.time_s[kept]) > _LONGEST_GAP_S) + 1):
            # Flying mosquitoes that happen to cross one place are seen there only now and then.
            if len(part) and 2 * len(part) > np.ptp(track.look[part]) + 1:
                yield track[part].view(np.recarray)


def _linked(seen: np.recarray) -> Array:
    """Each sighting's track. Sure and recent sightings have the first claim."""
    tracks, latest = np.arange(len(seen)), np.zeros(0, int)
    places, times = np.column_stack([seen.steady_x, seen.steady_y]), seen.time_s
    lengths, confidence, look = seen.length, seen.confidence, seen.look
    for now in np.split(np.arange(len(seen)), np.flatnonzero(np.diff(look)) + 1) if len(seen) else ():
        missed = look[now[0]] - look[latest] - 1
        latest = latest[(times[now[0]] - times[latest] <= _LONGEST_GAP_S) | (missed == 0)]
        missed, waited = look[now[0]] - look[latest] - 1, times[now[0]] - times[latest]
        reach = lengths[latest] * np.where(
            missed > 1, 1.5 * _JITTER, np.minimum(_FARTHEST, _JITTER + _WALK * waited)
        )
        nearness = 1 - np.linalg.norm(places[latest, None] - places[now], axis=2) / reach[:, None]
        gain = np.maximum(0, nearness) * np.sqrt(np.outer(confidence[latest] / (1 + missed), confidence[now]))
        old, new = linear_sum_assignment(gain, maximize=True)
        old, new = old[gain[old, new] > 0], new[gain[old, new] > 0]
        tracks[now[new]] = tracks[latest[old]]
        latest = np.append(np.delete(latest, old), now)
    return tracks


def _is_in_flight(stay: np.recarray) -> bool:
    if len(stay) < 2:
        return False
    speeds = np.hypot(np.diff(stay.steady_x), np.diff(stay.steady_y)) / np.maximum(np.diff(stay.time_s), 0.1)
    return bool(np.median(speeds) > _WALK * np.median(stay.length))
