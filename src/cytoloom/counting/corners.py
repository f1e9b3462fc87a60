"""A window's corners, as a user types them."""

import math
import re
from typing import Any

type Polygon = tuple[tuple[float, float], ...]

MOST_CORNERS = 200


def parse_polygon(corners: Any) -> Polygon:
    """The corners in a text such as `10,20 300,20 300,200`, or in a list of pairs."""
    remedy = "give the corners in order around the window, as `x,y x,y x,y ...`"
    text = str(corners.tolist() if hasattr(corners, "tolist") else corners)
    try:
        numbers = [float(word) for word in re.findall(r"[^\s,;()\[\]']+", text)]
    except ValueError:
        raise ValueError(f"a corner is not a pair of numbers: {remedy}") from None
    if len(numbers) % 2 or not 6 <= len(numbers) <= 2 * MOST_CORNERS or not all(map(math.isfinite, numbers)):
        raise ValueError(f"a window has 3 to {MOST_CORNERS} corners of two numbers each: {remedy}")
    # Some tools close a polygon by repeating its first corner.
    points = tuple(dict.fromkeys(zip(numbers[::2], numbers[1::2], strict=True)))
    sides = list(zip(points, points[1:] + points[:1], strict=True))
    if any(_straddles(one, other) and _straddles(other, one) for one in sides for other in sides):
        raise ValueError(f"the window's sides cross: {remedy}")
    if abs(sum(_turn(points[0], *side) for side in sides)) / 2 < 100:
        raise ValueError("the window encloses under 100 pixels: give its corners in pixels of the frame")
    return points


def _turn(a: tuple[float, float], b: tuple[float, float], c: tuple[float, float]) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _straddles(side: Polygon, line: Polygon) -> bool:
    return _turn(line[0], line[1], side[0]) * _turn(line[0], line[1], side[1]) < 0
