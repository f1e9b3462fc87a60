"""Panels that many studies draw. A study runs within the report's plot style."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cytoloom.frames import Array
from cytoloom.reporting.figures.plot import COLOURS, WIDTH

_GOLDEN_RATIO = 0.618034


def grid(rows: int, columns: int, height: float = 2.6) -> tuple[Figure, Array]:
    """A page-wide figure and its (rows, columns) axes. Each row is `height` inches tall."""
    figure = Figure((WIDTH, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def show_image(axes: Axes, plane: Array, title: str = "", aspect: float = 1.0) -> None:
    """A grey plane, stretched to its range, or an RGB one. `aspect` is a pixel's height over its width."""
    low, high = np.percentile(plane, (0.2, 99.8)) if plane.ndim == 2 else (None, None)
    axes.imshow(plane, cmap="gray", vmin=low, vmax=high, aspect=aspect, interpolation="nearest")
    axes.set(title=title, xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


def show_labels(axes: Axes, labels: Array, title: str = "", aspect: float = 1.0) -> None:
    """Cells in colours. A stack is seen from its last plane, with deeper cells darker."""
    if labels.ndim == 2:
        show_image(axes, label_colours(labels), title, aspect)
        return
    depth = (labels[::-1] > 0).argmax(axis=0)
    nearest = np.take_along_axis(labels[::-1], depth[None], axis=0)[0]
    show_image(axes, label_colours(nearest) * (1 - 0.6 * depth / len(labels))[..., None], title, aspect)


def label_colours(labels: Array) -> Array:
    """RGB for an array of labels of any shape. 0 is black."""
    hue, saturation = labels * _GOLDEN_RATIO % 1, 0.45 + 0.15 * (labels % 3)
    return hsv_to_rgb(np.stack([hue, saturation, 0.95 * (labels > 0)], axis=-1))


def curve(
    axes: Axes, x: Sequence[float] | Array, runs: Sequence[Array] | Array, label: str, colour: int
) -> None:
    """The mean of `runs` (seeds by x) in the palette's colour of that number, in a band of one deviation."""
    mean = np.mean(runs, axis=0)
    spread = np.std(runs, axis=0, ddof=1) if len(runs) > 1 else 0
    shade = COLOURS[colour % len(COLOURS)]
    axes.plot(x, mean, color=shade, label=label)
    axes.fill_between(x, mean - spread, mean + spread, color=shade, alpha=0.18, linewidth=0)


def grouped_bars(axes: Axes, places: Array, heights: Mapping[str, Array]) -> None:
    """At each whole number of `places`, a bar for each name of `heights`."""
    width = 0.8 / len(heights)
    for index, (name, values) in enumerate(heights.items()):
        axes.bar(places + (index + 0.5) * width - 0.4, values, width, color=COLOURS[index], label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
