"""What watching a video records, and the landings that follow. Frames count from the first picture."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cytoloom.frames import Array

# `steady` places do not move with the arm. `depth` is how far inside the window, in pixels. A sighting was in
# its place from `first_frame` to `last_frame`, as far as the looks before and after.
SIGHTING = (
    *("frame", "x", "y", "length", "confidence", "steady_x", "steady_y", "window_x", "window_y", "depth"),
    *("first_frame", "last_frame"),
)
CORNER = ("frame", "corner", "x", "y", "steady_x", "steady_y")


@dataclass(frozen=True)
class Watch:
    frames: pd.DataFrame  # frame, time_s, has_window
    windows: pd.DataFrame  # CORNER, for each frame that was looked at
    sightings: pd.DataFrame  # SIGHTING
    estimates: dict[str, Any] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)

    def outline(self, frame: int) -> Array | None:
        """The window's corners as x, y, if it is in view."""
        if not self.frames.has_window.iloc[frame]:
            return None
        looks, starts, middles = self._looks
        nearest = abs(looks - frame).argmin()
        middle = [np.interp(frame, looks, along) for along in middles.T]
        corners = self.windows.iloc[starts[nearest] : starts[nearest + 1]][["x", "y"]].to_numpy()
        return corners + (middle - middles[nearest])

    @cached_property
    def _looks(self) -> tuple[Array, Array, Array]:
        looks, starts = np.unique(self.windows.frame, return_index=True)
        corners = self.windows.groupby("frame")[["x", "y"]]
        return looks, np.append(starts, len(self.windows)), (corners.min() + corners.max()).to_numpy() / 2


@dataclass(frozen=True)
class Landings:
    counts: pd.DataFrame  # frame, time_s, count; the count is empty while no window is in view
    landings: pd.DataFrame
    paths: pd.DataFrame  # landing, frame, x_px, y_px, in order
    outline: Array  # of the steadied window, from 0 to 1 across its bounding box
    aspect: float  # that box's width over its height

    def places(self, frame: int) -> pd.DataFrame:
        """Who sits where in a frame."""
        landings = self.landings
        sitting = landings[(landings.start_frame <= frame) & (frame <= landings.end_frame)]
        paths = [self._paths[landing] for landing in sitting.landing]
        x, y = ([np.interp(frame, path[:, 0], path[:, axis]) for path in paths] for axis in (1, 2))
        return sitting.assign(x_px=x, y_px=y)[["landing", "x_px", "y_px", "length_px"]]

    @cached_property
    def _paths(self) -> dict[Any, Array]:
        return {
            key: path[["frame", "x_px", "y_px"]].to_numpy() for key, path in self.paths.groupby("landing")
        }
