"""Mkrtchyan (2017), tables 2.1 and 2.2: how the segmenter of a slice affects the tracking of its cells."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from cytoloom.frames import Array, LabelFrame
from cytoloom.registration.transform import Transform
from cytoloom.scoring.labels import f1
from figures.baselines.h_minima import watershed_cells, without_outside
from figures.baselines.level_sets import level_set_cells
from figures.scores import Scores
from figures.studies.lineage_checks import Series, mean_length
from figures.studies.meristems import HOURS, SLICE, VOXEL, Meristem, find_cells, grow, photograph
from figures.study import Effort, Table

MAKES = ("mkrtchyan-table-2.1", "mkrtchyan-table-2.2")
OURS, IN_STACK = "automatic watershed", "automatic watershed, in 3D"
WATERSHED, LEVEL_SET = "watershed with a tuned h", "level set"
PHOTONS = {"dataset 1 (clear)": 60, "dataset 2 (noisy)": 8}
_HOURS_APART, _TUNING_SEED = 3, 1000
_FRAMES = HOURS // _HOURS_APART + 1
_DATA = (
    f"Simulated: one slice through a registered meristem, every {_HOURS_APART} hours for {HOURS} hours, "
    "at 60 and 8 photons to a unit of stain."
)
_METHOD = (
    "Every segmentation goes to the same graph tracker, and only true links count. The baselines' settings "
    "are the best of a grid by F1, chosen for each dataset on another meristem. The level set is "
    "scikit-image's Chan-Vese, after evening out the brightness. Only the watershed in 3D, which is how "
    "cytoloom treats a stack, sees more than the one slice."
)

# From a stack to the cells of the slice.
type Segmenter = Callable[[Array], Array]


def run(effort: Effort) -> Iterator[Table]:
    tracked = Scores(
        {"cells tracked": "neither", "share of true links": "higher", "cell F1": "higher"}, [OURS, IN_STACK]
    )
    lengths = Scores({"mean lineage length (h)": "higher"}, [OURS, IN_STACK])
    tuning = grow(_TUNING_SEED, 3, HOURS / 2)
    segmenters = {case: _tuned(tuning, photons) for case, photons in PHOTONS.items()}
    for seed in effort.seeds(quick=2, full=4):
        meristem = grow(seed, _FRAMES, _HOURS_APART)
        for case, photons in PHOTONS.items():
            stacks, truth = _scans(meristem, photons, seed)
            for method, segmenter in segmenters[case].items():
                found = [segmenter(stack)[None] for stack in stacks]
                series = Series([LabelFrame(labels, VOXEL) for labels in found], truth, meristem.parents)
                right = series.right(series.track([Transform()] * (_FRAMES - 1)))
                values = (
                    len(right.edges),
                    len(right.edges) / len(series.truth.edges),
                    np.mean([*map(f1, truth, found, strict=True)]),
                )
                tracked.add(case, method, dict(zip(tracked.measures, map(float, values), strict=True)))
                lengths.add(case, method, {"mean lineage length (h)": _HOURS_APART * mean_length(right)})

    clear, noisy = PHOTONS
    for case, method, hours in ((clear, OURS, 50), (clear, LEVEL_SET, 25), (noisy, OURS, 17)):
        lengths.quote(case, method, {"mean lineage length (h)": hours})
    yield Table(
        name=MAKES[0],
        title="Cells tracked after watershed and after level-set segmentation",
        data=_DATA,
        scores=tracked,
        notes=f"{_METHOD} Nothing is quoted, as the text of the dissertation at hand lacks this table's "
        "values.",
    )
    yield Table(
        name=MAKES[1],
        title="Average lineage length after watershed and level-set segmentation",
        data=_DATA,
        scores=lengths,
        notes=f"{_METHOD} A lineage also ends where its cell leaves the slice. The dissertation gives no "
        "unit; 50 exceeds its 24 frames, so hours are assumed. The text at hand lacks its level set's "
        "second value.",
    )


def _scans(meristem: Meristem, photons: float, seed: int) -> tuple[list[Array], list[Array]]:
    """The raw stacks, down to just below the slice, and the slice's true labels."""
    seeds = np.random.default_rng(seed).integers(2**31, size=len(meristem.labels))
    stacks = [
        photograph(labels[: SLICE + 3], photons, noise)
        for labels, noise in zip(meristem.labels, seeds, strict=True)
    ]
    return stacks, [labels[SLICE : SLICE + 1] for labels in meristem.labels]


def _tuned(meristem: Meristem, photons: float) -> dict[str, Segmenter]:
    stacks, truth = _scans(meristem, photons, _TUNING_SEED)

    def accuracy(segmenter: Segmenter) -> float:
        return sum(f1(labels[0], segmenter(stack)) for stack, labels in zip(stacks, truth, strict=True))

    def basins(stack: Array, blur: float, h: float) -> Array:
        return without_outside(watershed_cells(stack[SLICE], blur, h))

    def phases(stack: Array, blur: float, stiffness: float, wall_bias: float) -> Array:
        return level_set_cells(stack[SLICE], blur, stiffness, wall_bias)

    watersheds = [
        partial(basins, blur=blur, h=h) for blur, h in product((0.7, 1.2, 1.8), (0.03, 0.06, 0.1, 0.16, 0.24))
    ]
    level_sets = [
        partial(phases, blur=blur, stiffness=stiffness, wall_bias=bias)
        for blur, stiffness, bias in product((0.7, 1.2, 1.8, 2.4), (0.002, 0.02), (1, 3, 9))
    ]
    return {
        OURS: lambda stack: find_cells(stack[SLICE : SLICE + 1])[0],
        IN_STACK: lambda stack: find_cells(stack)[SLICE],
        WATERSHED: max(watersheds, key=accuracy),
        LEVEL_SET: max(level_sets, key=accuracy),
    }
