"""`cytoloom score` for mosquito counts."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from cytoloom.cli.terminal import warn
from cytoloom.errors import InputError
from cytoloom.io.counts import counts_file, read_counts, read_found
from cytoloom.scoring.counts import paired, score_counts

LINES = {
    "Frames": "{frames}",
    "Mean count": "{true_mean:.2f} true, {found_mean:.2f} found",
    "RMS error": "{rms:.2f}",
    "Bias": "{bias:+.2f}  (found minus true)",
    "Right": "{exact:.0%} exactly, {within_one:.0%} within one",
}


def score(arguments: Namespace) -> dict[str, float]:
    """Pooled over the samples that the true counts name."""
    found, truth, path = (
        read_found(arguments.found),
        read_counts(arguments.truth),
        counts_file(arguments.truth),
    )
    if "sample" not in found:
        found = found.assign(sample=counts_file(arguments.found).absolute().parent.name)
    videos = {str(name): rows for name, rows in found.groupby("sample", sort=False)}
    truth = _of_known_samples(truth, list(videos), arguments)
    pairs = pd.concat(paired(rows, videos[str(name)]) for name, rows in truth.groupby("sample"))
    if pairs["found"].isna().all():
        raise InputError(
            f"{path}: none of its rows falls on a frame that {arguments.found} has a count for. Frames count "
            "from 0, and times are seconds or m:ss from the video's start."
        )
    _warn(path, truth.drop(pairs.index), "lie outside the frames that were analysed")
    _warn(path, pairs[pairs["found"].isna()], "fall on frames in which no window was found")
    return score_counts(pairs["count"].to_numpy(), pairs["found"].to_numpy())


def _of_known_samples(truth: pd.DataFrame, names: list[str], arguments: Namespace) -> pd.DataFrame:
    chosen = arguments.sample or (names[0] if len(names) == 1 else None)
    if chosen not in names and (chosen or "sample" not in truth):
        raise InputError(
            f"{arguments.found}: choose one of its samples with --sample, or give your counts a column named "
            f"sample: {', '.join(names)}."
        )
    if "sample" not in truth:
        return truth.assign(sample=chosen)
    # People name a video by its file, and in any case.
    known = {name.casefold(): name for name in names} | {name: name for name in names}
    typed = {text: (text, text.casefold(), Path(text).stem.casefold()) for text in truth["sample"].unique()}
    meant = truth["sample"].map(
        {text: next(filter(None, map(known.get, forms)), None) for text, forms in typed.items()}
    )
    kept = meant == chosen if chosen else meant.notna()
    if not kept.any() or not (chosen or kept.all()):
        line, name = truth.loc[~kept, ["line", "sample"]].iloc[0]
        raise InputError(
            f"{counts_file(arguments.truth)}, line {line}: {name!r} is not among the samples to score: "
            f"{chosen or ', '.join(names)}. Correct the name."
        )
    _warn(counts_file(arguments.truth), truth[meant.isna()], "name a sample that is not in the results")
    return truth.assign(sample=meant)[kept]


def _warn(path: Path, rows: pd.DataFrame, reason: str) -> None:
    if len(rows):
        warn(f"{path}: rows that {reason} are not scored: {len(rows)}, from line {rows['line'].min()}.")
