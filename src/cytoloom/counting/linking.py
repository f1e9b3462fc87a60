"""Link sightings into stays: runs on the window that are sure, slow, and as long as the other mosquitoes."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
from scipy.ndimage import median_filter
from scipy.optimize import linear_sum_assignment

from cytoloom.counting.records import Watch
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.frames import Array

_LONGEST_GAP_S = 1.5  # for which a mosquito may go unseen in its place
_SHORTEST_ABSENCE_S = 0.3  # anything briefer is a mosquito that flies over it
_JITTER, _WALK = 0.3, 2.0  # body lengths, and body lengths a second
_FARTHEST = 0.9
# What is under this share of the sure mosquitoes' length is a leg or a speck.
_SURE, _RUNT = 0.6, 0.6
_USUAL_CONFIDENCE, _DOUBT = 0.7, 1.85


def stays(watch: Watch, edges: Array, settings: MosquitoSettings) -> list[np.recarray]:
    """The sightings of each stay. `edges` are the times at which the frames start, and the last one ends."""
    seen = _at_rest(watch, edges, settings.min_stay)
    sure = seen.length[(seen.depth > 0) & (seen.confidence > _SURE)]
    shortest = _RUNT * np.median(sure) if len(sure) else 0
    tracks, found = _linked(seen), []
    order = np.argsort(tracks, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(tracks[order])) + 1) if len(seen) else ():
        for stay in _parts(seen[members].view(np.recarray), settings.min_confidence):
            is_steady = 2 * len(stay) > np.ptp(stay.look) + 1
            if is_steady and np.median(stay.length) >= shortest and not _is_in_flight(stay):
                found.append(stay)
    return _without_blemishes(found, settings.min_confidence)


def _without_blemishes(stays: list[np.recarray], min_confidence: float) -> list[np.recarray]:
    """What is never seen to come or go may be a hair or a mole, so it must be nearly as sure as the rest."""
    moved = np.array([stay.arrived[0] or stay.left[-1] for stay in stays], bool)
    confidence = np.array([np.median(stay.confidence) for stay in stays])
    usual = np.median(confidence[moved]) if moved.any() else _USUAL_CONFIDENCE
    return list(compress(stays, moved | (confidence >= _DOUBT * min_confidence * usual)))


def _at_rest(watch: Watch, edges: Array, min_stay: float) -> np.recarray:
    """The sightings whose pixels stayed in place for a while. A mosquito in flight is gone a frame later."""
    seen, looks = watch.sightings, np.unique(watch.windows.frame)
    look = looks.searchsorted(seen.frame)
    before, after = np.r_[-1, looks][look], np.r_[looks, len(edges) - 1][look + 1]
    since, until = edges[seen.first_frame], edges[seen.last_frame + 1]
    seen = seen.assign(
        look=look,
        time_s=edges[seen.frame],
        since=since,
        until=until,
        arrived=seen.first_frame > before + 1,
        left=seen.last_frame < after - 1,
    )
    needed = np.minimum(0.35 * min_stay, edges[after] - edges[before + 1])
    return seen[until - since >= needed].to_records(index=False)


def _parts(track: np.recarray, min_confidence: float) -> Iterator[np.recarray]:
    """A track may begin on the glove or on a mole, or pass from one mosquito to the next in its place."""
    sure, inside = (median_filter(values, 7, mode="mirror") for values in (track.confidence, track.depth))
    kept = track[(sure >= min_confidence) & (inside >= 0)].view(np.recarray)
    gaps = kept.since[1:] - kept.until[:-1]
    ends = gaps > np.where(kept.left[:-1] & kept.arrived[1:], _SHORTEST_ABSENCE_S, _LONGEST_GAP_S)
    return (part.view(np.recarray) for part in np.split(kept, np.flatnonzero(ends) + 1) if len(part))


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
