"""A methods paragraph for a mosquito assay."""

from collections.abc import Sequence

from cytoloom.reporting.assay.results import AssayPreview
from cytoloom.reporting.results import RunRecord

_WINDOWS = {
    "network": "found by a convolutional network",
    "sobel": "found from its edges (after Mkrtchyan 2017)",
}
_DETECTORS = {
    "network": "a convolutional network",
    "hog": "a classifier of colours and oriented gradients (after Mkrtchyan 2017)",
}


def methods_paragraph(run: RunRecord, parts: Sequence[AssayPreview], control: str | None) -> str:
    counting = run.settings["mosquito"]
    ways = {_WINDOWS[counting["window_method"]] if part.window else "outlined by hand" for part in parts}
    detector = _DETECTORS.get(counting["method"], f"the method {counting['method']}")
    training = "with weights of the user's own" if counting["weights"] else "trained on rendered images"
    sentences = [
        f"Videos were analysed with cytoloom {run.versions.get('cytoloom', '')}".strip() + ".",
        f"The window was {' or '.join(sorted(ways))}, and followed as the arm moved.",
        f"Mosquitoes on it were detected {counting['looks_per_second']:g} times a second by "
        f"{detector}, {training}, and linked into landings.",
        f"Any that stayed under {counting['min_stay']:g} s were taken to be in flight.",
        "The mean stay is the total time on the window over the number of departures.",
    ]
    if control is not None:
        sentences.append(
            f"Repellency is 100 (1 \N{MINUS SIGN} T/C), where T and C are the means over the replicates of a "
            f"treatment and of \N{LEFT DOUBLE QUOTATION MARK}{control}\N{RIGHT DOUBLE QUOTATION MARK}, "
            "with Fieller's 95% confidence interval."
        )
    return " ".join(sentences)
