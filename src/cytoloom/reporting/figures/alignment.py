"""Pairs of frames, overlaid before and after registration."""

import numpy as np
from matplotlib.axes import Axes

from cytoloom.frames import Array
from cytoloom.registration.transform import Transform
from cytoloom.reporting.figures.plot import Plot, panels
from cytoloom.reporting.figures.surfaces import top_view
from cytoloom.reporting.results import SampleResults
from cytoloom.reporting.wording import count

_MOST_PAIRS = 2
# Inks that multiply to near black where the frames agree.
_EARLIER, _LATER = (0.9, 0.3, 0.75), (0.25, 0.72, 0.3)


def alignment(results: SampleResults) -> Plot | None:
    """A failed pair if there is one, and those that moved most."""
    transforms = results.transforms
    if not transforms or results.cells.empty:
        return None
    centres = results.cells[["z_um", "y_um", "x_um"]].to_numpy(float)[:: len(results.cells) // 200 + 1]
    moved = [np.linalg.norm(transform(centres) - centres, axis=1).mean() for transform in transforms]
    ranked = sorted(range(len(transforms)), key=lambda pair: (transforms[pair].failed, -moved[pair]))
    failed = [pair for pair in ranked if transforms[pair].failed]
    shown = sorted(list(dict.fromkeys(failed[:1] + ranked))[:_MOST_PAIRS])
    # A colony only drifts, which a small panel shows well enough.
    columns = 2 if results.kind == "tissue" else 4
    figure, axes = panels(2 * len(shown), columns, 0.4 + 8.8 / columns)
    notes = []
    for pair, before, after in zip(shown, axes[::2], axes[1::2], strict=True):
        views = top_view(results, pair), top_view(results, pair + 1)
        earlier, later = (view.borders() for view in views)
        pixel = max(*views[0].size, *views[1].size)
        name = f"Frames {results.number(pair)} and {results.number(pair + 1)}"
        _overlay(before, earlier, later, pixel, f"{name}, as filmed")
        if transforms[pair].failed:
            after.text(0.5, 0.5, "Not registered", ha="center", transform=after.transAxes)
            after.set_axis_off()
        else:
            aligned = transforms[pair](earlier)
            # Leave out what has grown or moved far beyond the later frame's field.
            field = np.multiply(views[1].labels.shape, views[1].size)
            aligned = aligned[(np.abs(aligned[:, 1:] / field - 0.5) < 0.55).all(axis=1)]
            coarser = max(transforms[pair].lateral_stretch, 1)
            _overlay(after, aligned, later, pixel * coarser, f"{name}, aligned")
        notes.append(f"{name}: {_motion(transforms[pair], earlier)}.")
    caption = "Outlines seen along z: the earlier frame in magenta, the later in green, both together dark."
    if len(shown) < len(transforms):
        notes.append(f"Of {len(transforms)} pairs, these {'failed or ' if failed else ''}moved most.")
    return Plot(figure, " ".join([caption, *notes]), photographic=True)


def _overlay(axis: Axes, earlier: Array, later: Array, pixel: float, name: str) -> None:
    axis.set(title=name, xlabel="x (µm)", ylabel="y (µm)")
    if not len(both := np.concatenate([earlier, later])[:, 1:]):
        return
    pixel = max(pixel, np.ptp(both, axis=0).max() / 1000)
    low = (np.floor(both.min(axis=0) / pixel) - 2) * pixel
    shape = np.rint((both.max(axis=0) - low) / pixel).astype(int) + 3
    picture = np.ones((*shape, 3), np.float32)
    for points, ink in ((earlier, _EARLIER), (later, _LATER)):
        picture[*np.rint((points[:, 1:] - low) / pixel).astype(int).T] *= ink
    (top, left), (bottom, right) = low - pixel / 2, low + (shape - 0.5) * pixel
    axis.imshow(picture, extent=(left, right, bottom, top), interpolation="bilinear")


def _motion(transform: Transform, points: Array) -> str:
    if transform.failure is not None:
        return transform.failure.rstrip(".")
    centre = points.mean(axis=0, keepdims=True) if len(points) else np.zeros((1, 3))
    facts = [f"shifted {np.linalg.norm(transform(centre) - centre):.2f} µm"]
    if not np.allclose(transform.matrix, np.eye(3)):
        facts.append(f"turned {transform.turn_degrees:.0f}°")
        facts.append(
            f"stretched {transform.lateral_stretch:.2f}-fold across and {transform.z_stretch:.2f}-fold in z"
        )
    if transform.residual_um is not None:
        facts.append(f"{count(transform.landmarks, 'landmark')} fit to {transform.residual_um:.2f} µm")
    return ", ".join(facts)
