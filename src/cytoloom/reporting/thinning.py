"""A preview cut down to its share of the page.

A preview is made as if its sample had the page to itself, so adding a sample redraws none of the others.
"""

from typing import Any

from cytoloom.reporting.budget import spread
from cytoloom.reporting.encoding import weight
from cytoloom.reporting.results import Part, Preview

# Of a sample's bytes. The rest is kept for the outlines over the image.
_PICTURES_SHARE = 0.6
_MARKUP_BYTES = 4000
# Below this many planes, whole frames are given up instead.
_FEW_PLANES = 9


def thinned(preview: Preview, allowance: int) -> Preview:
    """The text, the first plots that fit, and as many frames and planes as the rest allows."""
    allowance -= _MARKUP_BYTES + weight(preview.model_dump(exclude={"pictures", "viewer"}))
    preview = with_pictures_that_fit(preview, allowance * _PICTURES_SHARE)
    used = sum(weight(picture.model_dump()) for picture in preview.pictures.values())
    measures = preview.viewer["measures"]
    frames = _frames(preview.viewer, allowance - used - weight(measures))
    viewer = {"measures": measures, "frames": frames} if frames else {}
    return preview.model_copy(update={"viewer": viewer})


def with_pictures_that_fit[P: Part](part: P, allowance: float) -> P:
    pictures, used = {}, 0
    for name, picture in part.pictures.items():
        if used + (size := weight(picture.model_dump())) < allowance:
            pictures[name] = picture
            used += size
    left_out = [name for name in part.pictures if name not in pictures]
    return part.model_copy(update={"pictures": pictures, "left_out": left_out})


def _frames(viewer: dict[str, Any], allowance: int) -> list[dict[str, Any]]:
    views = viewer["frames"]
    for count in range(len(views), 0, -1):
        chosen = spread(views, count)
        bare = sum(weight(_with_planes(view, [])) for view in chosen)
        sizes = [[weight(plane) + 2 for plane in view["slices"]["planes"]] for view in chosen]
        most = max(map(len, sizes))
        for gap in range(1, max(most // _FEW_PLANES, 1) + 1):
            kept = [_every(gap, view) for view in chosen]
            if bare + sum(sum(size[part]) for size, part in zip(sizes, kept, strict=True)) <= allowance:
                pairs = zip(chosen, kept, strict=True)
                return [_with_planes(view, view["slices"]["planes"][part]) for view, part in pairs]
    return [view for view in viewer["smaller"] if weight(view) <= allowance][:1]


def _every(gap: int, view: dict[str, Any]) -> slice:
    """Every `gap`th plane, with the one that has the most cells."""
    heights = [plane["z"] for plane in view["slices"]["planes"]]
    return slice(heights.index(view["slices"]["busiest"]) % gap, None, gap)


def _with_planes(view: dict[str, Any], planes: list[Any]) -> dict[str, Any]:
    return view | {"slices": view["slices"] | {"planes": planes}}
