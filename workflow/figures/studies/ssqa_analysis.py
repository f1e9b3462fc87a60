"""How SSQA depends on its parameters, and how it compares with scores that need matching images."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from cytoloom.frames import Array
from cytoloom.scoring.ssqa import patch_statistics, similarity, ssqa, stretched
from figures.baselines.similarity import similarities
from figures.scores import Scores
from figures.studies.dim_biofilms import dim_biofilm
from figures.study import Effort, Table

MAKES = ("wang-table-4.1", "wang-table-4.2")

_SBRS = (1.3, 2.2)
_WINDOW = 8
# Her letter for each parameter, and for each of its values the quoted scores between and within sets.
_PARAMETERS = {
    ("window", "W"): {4: (0.1348, 0.0025), 8: (0.0931, 0.0028), 16: (0.0685, 0.0026), 32: (0.0851, 0.0024)},
    ("comparisons", "K"): {
        10: (0.0809, 0.0025),
        50: (0.0941, 0.0025),
        100: (0.0818, 0.0025),
        200: (0.0882, 0.0025),
    },
    ("patches", "N"): {
        50: (0.0983, 0.0581),
        500: (0.1084, 0.0279),
        5000: (0.0900, 0.0026),
        10000: (0.0891, 0.0025),
    },
}
_SETS = ("inter-dataset SSQA", "intra-dataset SSQA")
_SCORES = ("NRMSE", "max(NCC)", "SSIM", "MI", "SSQA")
# The two sets, and the quoted scores of whole images and of patches.
_PAIRS = {
    "inter-dataset 21": (
        1,
        0,
        (0.3412, 0.7086, 0.1451, 1.1283, 1.0179),
        (0.577, 0.5628, 0.0294, 1.8096, 0.3178),
    ),
    "intra-dataset 11": (
        0,
        0,
        (0.1661, 0.5607, 0.0242, 1.0999, 0.0099),
        (0.4607, 0.5563, 0.0807, 1.8101, 0.4738),
    ),
    "intra-dataset 22": (
        1,
        1,
        (0.1448, 0.3197, 0.0012, 1.0507, 0.0044),
        (0.3041, 0.3688, 0.0945, 1.8889, 0.9651),
    ),
}


def run(effort: Effort) -> Iterator[Table]:
    count, patches = effort.pick(3, 12), effort.pick(100, 1000)
    by_parameter = Scores(dict.fromkeys(_SETS, "neither"), ours=["SSQA"])
    by_score = Scores({"score": "neither"}, ours=["SSQA"])
    for seed in effort.seeds(quick=2, full=4):
        rng = np.random.default_rng(seed)
        sets = [[dim_biofilm(sbr, rng)[rng.integers(4, 16)] for _ in range(count)] for sbr in _SBRS]
        _vary_parameters(by_parameter, sets, seed)
        _compare_scores(by_score, sets, patches, rng)
    data = (
        f"Simulated: {count} planes of a dense biofilm at each of two signal-to-background ratios, "
        f"{_SBRS[0]} (set 1) and {_SBRS[1]} (set 2). Her ratios are not stated."
    )
    yield Table(
        name="wang-table-4.1",
        title="SSQA by window (W), comparisons (K) and patches (N)",
        data=data,
        scores=by_parameter,
        notes="Set 2 is the reference. Unless varied, W is 8, K is 50 and N is 10,000. Within a set, a "
        "comparison draws different planes, so it holds their differences as well as the sampling error. "
        "Planes are stretched first, which removes much of the difference between the sets.",
    )
    yield Table(
        name="wang-table-4.2",
        title="SSQA beside other scores of similarity",
        data=data,
        scores=by_score,
        notes=f"The baselines are from scikit-image and SciPy. Means are over {patches} pairs of patches 8 "
        "pixels wide, where hers are over 10,000. For patches, SSQA is her similarity S, which is 1 at best.",
    )


def _vary_parameters(scores: Scores, sets: list[list[Array]], seed: int) -> None:
    for (parameter, letter), quoted in _PARAMETERS.items():
        for value, published in quoted.items():
            options = {"window": _WINDOW, "comparisons": 50, parameter: value}
            result, case = ssqa(sets[1], sets[0], seed=seed, **options), f"{letter} = {value}"
            means = result.scores.mean(), result.reference.mean()
            scores.add(case, "SSQA", dict(zip(_SETS, means, strict=True)))
            scores.quote(case, "SSQA", dict(zip(_SETS, published, strict=True)))


def _compare_scores(scores: Scores, sets: list[list[Array]], patches: int, rng: np.random.Generator) -> None:
    for (name, (one, other, *quoted)), in_patches in product(_PAIRS.items(), (False, True)):
        first, second = stretched(sets[one][0]), stretched(sets[other][1])
        if in_patches:
            pairs = zip(_patches(first, patches, rng), _patches(second, patches, rng), strict=True)
            values = dict(pd.DataFrame(similarities(*pair) for pair in pairs).mean())
            statistics = (rng.choice(patch_statistics(x, _WINDOW), patches, axis=1) for x in (first, second))
            values["SSQA"] = similarity(*statistics).mean()
        else:
            values = similarities(first, second)
            values["SSQA"] = ssqa([second], [first], _WINDOW, comparisons=5).scores.mean()
        case = f"{name}, {'patches' if in_patches else 'whole images'}"
        for method, published in zip(_SCORES, quoted[in_patches], strict=True):
            scores.add(case, method, {"score": values[method]})
            scores.quote(case, method, {"score": published})


def _patches(image: Array, count: int, rng: np.random.Generator) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(image, (_WINDOW, _WINDOW))
    return windows[*rng.integers(windows.shape[:2], size=(count, 2)).T]
