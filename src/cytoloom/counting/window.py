"""Find the netted window, and keep its outline up to date."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.special import expit

from cytoloom.counting.overview import SIDE, overview
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.steadying import Steadier
from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.geometry.motions import moved

_NEW_SHARE = 0.25  # of each search in the running belief
_SMALLEST = 0.008  # of the frame's area


class WindowFollower:
    """Searches now and then, and follows the arm in between. A window that the user gave is only followed."""

    def __init__(self, settings: MosquitoSettings) -> None:
        self.outline = np.array(settings.window) if settings.window else None
        self.to_frame = np.eye(3)  # from steadied pixels
        self.looks_lost = 0
        self._search = None if settings.window else _searcher(settings)
        self._steadier: Steadier | None = None
        self._belief = np.zeros((SIDE, SIDE), np.float32)
        self._searches, self._searched_at = 0, -np.inf
        self._believed_in = np.eye(3)
        self._grey, self._was_followed = np.zeros(0), False

    def look(self, rgb: Array, grey: Array, time_s: float, places: Array) -> Array:
        """Update the outline, and return the motion since the last look, when mosquitoes sat at `places`."""
        if self._search is None and not self._grey.size:
            self._check_given(grey)
        if self._steadier is None and self.outline is not None and self._grey.size:
            self._steadier = Steadier(self._grey, self.outline, places)
        motion = self._steadier.follow(grey, places) if self._steadier else None
        self._grey = grey
        self._was_followed |= motion is not None
        if motion is not None and self.outline is not None:
            self.outline, self.to_frame = moved(self.outline, motion), motion @ self.to_frame
        elif self._search is None:
            self.looks_lost += self._was_followed
        else:
            self._steadier, self._searches = None, 0
        if self._search and time_s - self._searched_at >= _seconds_to_wait(self._searches):
            self._believe(self._search(rgb), grey.shape[::-1])
            self._searched_at = time_s
        return np.eye(3) if motion is None else motion

    def _believe(self, cover: Array, size: tuple[int, ...]) -> None:
        (wide, high) = np.divide(size, SIDE)
        to_frame = np.array([[wide, 0, (wide - 1) / 2], [0, high, (high - 1) / 2], [0, 0, 1]])
        motion = np.linalg.inv(to_frame) @ self.to_frame @ np.linalg.inv(self._believed_in) @ to_frame
        earlier = cv2.warpAffine(self._belief, motion[:2], (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
        self._searches += 1
        share = max(_NEW_SHARE, 1 / self._searches)
        self._belief, self._believed_in = earlier * (1 - share) + cover * share, self.to_frame
        outline = _outline_of(self._belief)
        self.outline = None if outline is None else moved(outline, to_frame)
        self._steadier = None

    def _check_given(self, grey: Array) -> None:
        assert self.outline is not None
        height, width = grey.shape
        slack = 0.1 * max(height, width)
        if (self.outline < -slack).any() or (self.outline > (width + slack, height + slack)).any():
            raise InputError(
                f"The window reaches far outside the frame, which is {width} pixels wide and {height} high. "
                "Give its corners as x,y in the upright first frame."
            )


def _seconds_to_wait(searches: int) -> float:
    """The first estimates rest on few frames, so they are renewed sooner."""
    if searches < 4:
        return 0
    return 1 if searches < 12 else 3


def _searcher(settings: MosquitoSettings) -> Callable[[Array], Array]:
    """A function from a frame to the chance of being in the window, on the overview's square."""
    if settings.window_method == "sobel":
        return _sobel_cover
    from cytoloom.counting.inference import runner

    run = runner("window", settings)
    return lambda rgb: expit(cv2.resize(run(overview(rgb))[0], (SIDE, SIDE)))


def _sobel_cover(rgb: Array) -> Array:
    from cytoloom.counting.sobel import find_window

    cover, outline = np.zeros((SIDE, SIDE), np.float32), find_window(rgb)
    if outline is not None:
        cv2.fillPoly(
            cover, [np.round((outline + 0.5) * SIDE / rgb.shape[1::-1] - 0.5).astype(np.int32)], (1,)
        )
    return cover


def _outline_of(belief: Array) -> Array | None:
    """The hull of the likeliest patch, if that is large, convex and sure enough to be a window."""
    zoom = 3
    fine = cv2.resize(belief, None, fx=zoom, fy=zoom)
    contours, _ = cv2.findContours((fine > 0.5).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    hull = cv2.convexHull(max(contours, key=cv2.contourArea))
    inside = cv2.fillConvexPoly(np.zeros(fine.shape, np.uint8), hull, (1,))
    if cv2.contourArea(hull) < _SMALLEST * fine.size or cv2.mean(fine, inside)[0] < 0.7:
        return None
    return (cv2.approxPolyDP(hull, 0.7, True)[:, 0] + 0.5) / zoom - 0.5
