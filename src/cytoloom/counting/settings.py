"""Settings of mosquito counting."""

from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from cytoloom.counting.corners import Polygon, parse_polygon
from cytoloom.section import Section, setting

# The fields that `watch` and `find_landings` use.
DETECTION = ("method", "window", "window_method", "weights", "device", "looks_per_second")
TRACKING = ("min_confidence", "min_stay")


class MosquitoSettings(Section):
    """Find the window, the mosquitoes that sit on it, and their landings."""

    method: Literal["network", "hog"] = setting(
        "network", "The detector: a small network, or the colour and HOG classifier of Mkrtchyan (2017)."
    )
    window: Polygon | None = setting(
        None, "The window's corners in the first frame, as `x,y x,y x,y ...`. Found if empty.", "pixels"
    )
    window_method: Literal["network", "sobel"] = setting(
        "network", "What finds the window: a small network, or the Sobel edges of Mkrtchyan (2017)."
    )
    weights: Path | None = setting(None, "A model from `cytoloom train`. The shipped one if empty.")
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "`auto` uses a GPU where there is one.")
    looks_per_second: float = setting(
        4,
        "How often the detector looks. Arrivals and departures are still timed to the frame.",
        ge=1,
        le=1000,
    )
    min_confidence: float = setting(0.36, "Landings with a lower mean confidence are dropped.", ge=0, le=1)
    min_stay: float = setting(0.25, "Anything that stays less long is in flight.", "seconds", ge=0, le=60)

    @field_validator("window", mode="before")
    @classmethod
    def _read_corners(cls, value: Any) -> Polygon | None:
        return None if value is None else parse_polygon(value)
