"""Wang (2021), figure 5.10: the shape filter mends a cell's outlines, and estimates those between frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage
from scipy.spatial.distance import pdist

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.rods import Rods, paint
from cytoloom.shapes.contour_filter import filter_contours
from cytoloom.shapes.curves import contour, enclosed_area
from cytoloom.shapes.filtering import Weighting
from cytoloom.simulation.colony import Strain, grow_colony
from figures import plots
from figures.scores import Scores
from figures.study import Effort, Plate

MAKES = ("wang-figure-5.10",)
_FILTERS: dict[str, tuple[Weighting, float]] = {
    "biweight (the default)": ("biweight", 0.1),
    "Bi3": ("bi3", 0.9),
    "sGaussian": ("gaussian", 0.9),
}
_VOXEL: Voxel = (0.1, 0.1, 0.1)
# Every second step is imaged.
_STEPS, _STEPS_A_DOUBLING, _MINUTES = 37, 14, 15
_JITTER = 0.04
_COLOURS = {True: "#0072b2", False: "#c837ab"}


@dataclass(frozen=True)
class _Step:
    """`outline` is None between frames. `cycle` changes at each division."""

    cycle: int
    volume: float
    outline: Array | None


def run(effort: Effort) -> Iterator[Plate]:
    scores = Scores({"volume error (%)": "lower", "largest volume error (%)": "lower"}, list(_FILTERS))
    for seed in effort.seeds(quick=2, full=6):
        steps = _follow(seed)
        filtered = {name: _filter(steps, *settings) for name, settings in _FILTERS.items()}
        volumes = {name: np.array([*map(_volume, outlines)]) for name, outlines in filtered.items()}
        volumes["unfiltered, interpolated"] = _interpolated(steps)
        for name, estimate in volumes.items():
            errors = 100 * np.abs(estimate / [step.volume for step in steps] - 1)
            scores.add("", name, dict(zip(scores.measures, (errors.mean(), errors.max()), strict=True)))
        if seed == 0:
            figure = _draw(steps, filtered["Bi3"], volumes)
    yield Plate(
        name=MAKES[0],
        title="Shapes and volumes between the frames of a time-lapse",
        data=f"Simulated: one line of cells, outlined every {2 * _MINUTES} minutes with {_JITTER:.0%} noise "
        "in its width. In one frame it is merged with its neighbour.",
        figure=figure,
        scores=scores,
        notes="Each cell cycle is filtered alone, so that a division stays a step. Bi3 and sGaussian have "
        "her rho of 0.9. A volume is that of the spherocylinder with the outline's length and area.",
    )


def _follow(seed: int) -> list[_Step]:
    """The ancestors of one cell, as a segmenter would outline them."""
    rng = np.random.default_rng(seed)
    colony = grow_colony(Strain(curvature=0.15), 3, seed, frames_a_doubling=_STEPS_A_DOUBLING, founders=2)
    snapshots = list(islice(colony, _STEPS))
    rows = [0]
    for later, earlier in zip(snapshots[:0:-1], snapshots[-2::-1], strict=True):
        rows.insert(0, int(np.flatnonzero(earlier.rods.label == later.previous[rows[0]])[0]))
    cycles = [int(snapshot.rods.label[row]) for snapshot, row in zip(snapshots, rows, strict=True)]
    longest = [index for index in range(0, _STEPS, 2) if cycles[index] == max(cycles, key=cycles.count)]
    steps = []
    for index, (snapshot, row) in enumerate(zip(snapshots, rows, strict=True)):
        rods, outline = snapshot.rods, None
        if index % 2 == 0:
            centres = rods.axis.mean(axis=1)
            seen = np.linalg.norm(centres - centres[row], axis=1).argsort()[
                : 1 + (index == longest[len(longest) // 2])
            ]
            radius = rods.radius[seen] * rng.lognormal(0, _JITTER)
            cell = Rods(rods.label[seen], rods.axis[seen] - centres[row] + [1.5, 7, 7], radius)
            outline = contour(_fused(cell), _VOXEL)
        volume = np.pi * rods.radius[row] ** 2 * (rods.length[row] - 2 * rods.radius[row] / 3)
        steps.append(_Step(cycles[index], volume, outline))
    # A cycle that no frame shows cannot be estimated.
    shown = {step.cycle for step in steps if step.outline is not None}
    return [step for step in steps if step.cycle in shown]


def _fused(rods: Rods) -> Array:
    """The rods' mask seen from above, with any gap between them closed."""
    mask = paint(rods, (30, 140, 140), _VOXEL).any(axis=0)
    return ndimage.binary_closing(mask, iterations=4 if len(rods.label) > 1 else 1)[None]


def _cycles(steps: list[_Step]) -> list[list[_Step]]:
    return [list(cycle) for _, cycle in groupby(steps, lambda step: step.cycle)]


def _filter(steps: list[_Step], weighting: Weighting, rho: float) -> Array:
    outlines = [[step.outline for step in cycle] for cycle in _cycles(steps)]
    return np.concatenate([filter_contours(cycle, None, weighting, rho)[0] for cycle in outlines])


def _interpolated(steps: list[_Step]) -> Array:
    parts = []
    for cycle in _cycles(steps):
        seen = {index: _volume(step.outline) for index, step in enumerate(cycle) if step.outline is not None}
        parts.append(np.interp(range(len(cycle)), list(seen), list(seen.values())))
    return np.concatenate(parts)


def _volume(outline: Array) -> float:
    length, area, corners = pdist(outline).max(), abs(enclosed_area(outline)), 1 - np.pi / 4
    width = (length - np.sqrt(length**2 - 4 * corners * area)) / (2 * corners)
    return float(np.pi * width**2 / 4 * (length - width / 3))


def _draw(steps: list[_Step], outlines: Array, volumes: dict[str, Array]) -> Figure:
    figure, [[shapes], [track]] = plots.grid(2, 1, height=2.3)
    minutes, imaged = _MINUTES * np.arange(len(steps)), np.array([step.outline is not None for step in steps])
    for index, step in enumerate(steps):
        for outline, height, colour in (
            (step.outline, 6, "grey"),
            (outlines[index], 0, _COLOURS[bool(imaged[index])]),
        ):
            if outline is not None:
                centred = outline - outline.mean(axis=0)
                along, across = (centred @ np.linalg.svd(centred, full_matrices=False)[2].T).T
                shapes.fill(1.3 * index + across, height + along, facecolor="none", edgecolor=colour)
    shapes.set(aspect="equal", xticks=[], xlim=(-1.3, 1.3 * len(steps)))
    shapes.set_yticks([6, 0], ["outlined", "after Bi3"])
    shapes.spines[:].set_visible(False)
    track.plot(minutes, [step.volume for step in steps], color="black", linewidth=1, label="truth")
    track.plot(
        minutes[imaged], volumes["unfiltered, interpolated"][imaged], "x", color="grey", label="outlined"
    )
    for kind, marker, label in ((True, "*", "Bi3, at a frame"), (False, "o", "Bi3, between frames")):
        track.plot(
            minutes[imaged == kind], volumes["Bi3"][imaged == kind], marker, color=_COLOURS[kind], label=label
        )
    track.set(xlabel="minutes", ylabel="volume (µm³)", xlim=(-_MINUTES, _MINUTES * len(steps)))
    track.legend(ncols=2)
    return figure
