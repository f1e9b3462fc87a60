"""From sightings to landings, and from those to the count of each frame."""

import numpy as np
import pandas as pd

from cytoloom.counting.linking import stays
from cytoloom.counting.records import Landings, Watch
from cytoloom.counting.settings import MosquitoSettings

_COLUMNS = {
    **dict.fromkeys(("start_frame", "end_frame"), int),
    **dict.fromkeys(("start_s", "end_s", "stay_s", "x_px", "y_px", "window_x", "window_y"), float),
    **dict.fromkeys(("length_px", "confidence"), float),
    **dict.fromkeys(("start_seen", "end_seen"), bool),
}


def find_landings(watch: Watch, settings: MosquitoSettings | None = None) -> Landings:
    """Each stay on the window that lasts long enough is a landing."""
    settings = settings or MosquitoSettings()
    times = watch.frames.time_s.to_numpy()
    # A frame lasts until the next one starts.
    edges = np.append(times, times[-1] + (np.median(np.diff(times)) if len(times) > 1 else 0))
    in_view = np.pad(watch.frames.has_window.to_numpy(bool), 1)
    rows, paths = [], [np.zeros((0, 4))]
    for stay in sorted(stays(watch, edges, settings), key=lambda stay: stay.first_frame[0]):
        start, end = stay.first_frame[0], stay.last_frame[-1]
        seconds = edges[end + 1] - edges[start]
        if (seconds >= settings.min_stay and end > start) or end - start + 1 == len(times):
            span = start, end, edges[start], edges[end + 1], seconds
            place = stay.x[0], stay.y[0], stay.window_x[0], stay.window_y[0]
            look = np.median(stay.length), stay.confidence.mean()
            rows.append((*span, *place, *look, *in_view[[start, end + 2]]))
            paths.append(np.column_stack([np.full(len(stay), len(rows)), stay.frame, stay.x, stay.y]))

    landings = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    landings.insert(0, "landing", np.arange(1, len(rows) + 1))
    arrivals = np.bincount(landings.start_frame, minlength=len(edges))
    departures = np.bincount(landings.end_frame + 1, minlength=len(edges))
    count = pd.Series(np.cumsum(arrivals - departures)[:-1], dtype="Int64").where(in_view[1:-1])
    places = pd.DataFrame(np.vstack(paths), columns=["landing", "frame", "x_px", "y_px"])
    midway = watch.windows.frame == watch.windows.frame.iloc[len(watch.windows) // 2]
    corners = watch.windows.loc[midway, ["steady_x", "steady_y"]].to_numpy()
    width, height = np.ptp(corners, axis=0)
    return Landings(
        watch.frames[["frame", "time_s"]].assign(count=count.array),
        landings,
        places.astype({"landing": int, "frame": int}),
        (corners - corners.min(axis=0)) / (width, height),
        width / height,
    )
