"""Methods compared on regions of interest, in the tables and figures of Wang (2021, 3.5)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from cytoloom.frames import Array
from cytoloom.reporting.figures.plot import COLOURS
from cytoloom.scoring.labels import f1, match_cells, score_labels
from figures import plots
from figures.scores import Scores
from figures.studies.dense_biofilms import IOU, VOXEL
from figures.studies.masked_regions import Region

type Method = Callable[[Region], Array]

BASELINE = "Baseline (the mask)"
EXAMPLES = "The rows run from a good result of m-LCuts to a poor one. Matched cells share the truth's colour."
METRICS = (
    f"CA is at an IoU of {IOU}. SGA and SBF1 are means over cells matched from an IoU of 0.1, as some of her "
    f"values lie below what {IOU} allows. The deviation is over regions, as hers is."
)
LOOSE_IOU = 0.1
_IOUS = np.arange(1, 10) / 10


def counting_accuracy(region: Region, labels: Array, iou: float = IOU) -> float:
    inside = region.mask > 0
    return f1(region.truth[inside], labels[inside], iou)


def tuned(
    method: Callable[[float, Region], Array], values: Sequence[float], practice: list[Region]
) -> Method:
    """The method with the value of its one parameter that counts best on other regions."""
    best = max(values, key=lambda value: sum(counting_accuracy(r, method(value, r)) for r in practice))
    return partial(method, best)


@dataclass(frozen=True)
class Contest:
    """`results` holds each method's labels for each region."""

    regions: list[Region]
    results: dict[str, list[Array]]

    @classmethod
    def of(cls, methods: Mapping[str, Method], regions: list[Region]) -> Contest:
        results = {name: [method(region) for region in regions] for name, method in methods.items()}
        return cls(regions, results | {BASELINE: [region.mask for region in regions]})

    def scores(self, case: str, ours: Sequence[str], quoted: Mapping[str, Sequence[float]]) -> Scores:
        """CA and SGA, and SBF1 if `quoted` has a third column."""
        measures = ("CA", "SGA", "SBF1")[: len(quoted[BASELINE])]
        scores = Scores(dict.fromkeys(measures, "higher"), ours)
        for name, values in quoted.items():
            for region, labels in zip(self.regions, self.results.get(name, []), strict=False):
                scores.add(case, name, {"CA": counting_accuracy(region, labels)})
                if "SBF1" in measures:
                    matched = score_labels(region.truth, labels, VOXEL, LOOSE_IOU)
                    scores.add(case, name, {"SGA": matched["sga"], "SBF1": matched["sbf1"]})
                elif len(overlap := match_cells(region.truth, labels, LOOSE_IOU)[1]):
                    scores.add(case, name, {"SGA": np.mean(2 * overlap / (1 + overlap))})
            scores.quote(case, name, dict(zip(measures, values, strict=True)))
        return scores

    def curves(self) -> Figure:
        """Mean CA against the IoU that a match needs."""
        figure, ((axes,),) = plots.grid(1, 1, height=4.2)
        for index, (name, results) in enumerate(reversed(self.results.items())):
            pairs = list(zip(self.regions, results, strict=True))
            means = [np.mean([counting_accuracy(*pair, iou) for pair in pairs]) for iou in _IOUS]
            axes.plot(_IOUS, means, "o-" if index else "o--", color=COLOURS[index - 1], label=name)
        axes.axvline(IOU, color="grey", linewidth=0.6)
        axes.set(xlabel="IoU needed for a match", ylabel="counting accuracy", ylim=(0, 1.02))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return figure

    def examples(self, judged: str, least_cells: int) -> Figure:
        """Four regions from above: those at the 90th, 63rd, 37th and 10th percentile of one method's CA."""
        rows = [row for row, region in enumerate(self.regions) if len(np.unique(region.truth)) > least_cells]
        rows.sort(key=lambda row: -counting_accuracy(self.regions[row], self.results[judged][row]))
        names = [BASELINE, "Truth", *list(self.results)[:-1]]
        figure, axes = plots.grid(4, len(names), height=1.65)
        for panels, share in zip(axes, np.linspace(0.1, 0.9, 4), strict=True):
            row = rows[int(share * len(rows))]
            region = self.regions[row]
            for panel, name in zip(panels, names, strict=True):
                labels = self.results[name][row] if name in self.results else region.truth
                plots.show_labels(panel, _coloured_as_truth(region.truth, labels))
                if name in self.results:
                    panel.set_xlabel(f"CA {counting_accuracy(region, labels):.2f}", fontsize=8)
        for panel, name in zip(axes[0], ["Mask", *names[1:]], strict=True):
            panel.set_title(name, fontsize=9)
        return figure


def _coloured_as_truth(truth: Array, labels: Array) -> Array:
    names = np.append(0, truth.max() + 1 + np.arange(labels.max()))
    true, found = match_cells(truth, labels, IOU)[0].T
    names[found] = true
    return names[labels]
