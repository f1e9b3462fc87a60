"""All videos' tables together, and the repellency of each treatment."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cytoloom.assay import columns
from cytoloom.assay.settings import AssaySettings
from cytoloom.assay.tables import TABLES
from cytoloom.errors import InputError

MEASURES = ("mean_count", "landings_per_min")

_WHO = ["sample", "condition", "replicate"]


def combine(
    tables: Mapping[str, Mapping[str, pd.DataFrame]],
    samples: pd.DataFrame,
    settings: AssaySettings | None = None,
) -> dict[str, pd.DataFrame]:
    """Join each sample's tables, by file name. `samples` has the columns sample, condition and replicate."""
    samples = samples.reindex(columns=_WHO).astype(object).replace("", None)
    samples = samples.fillna({"replicate": samples["sample"]})
    joined = {}
    for name in TABLES:
        parts = [own[name].assign(sample=sample) for sample, own in tables.items()]
        # A table with no rows has no types, and would turn the others' whole numbers into floats.
        rows = pd.concat([part for part in parts if len(part)] or parts[:1])
        joined[name] = samples.merge(rows, on="sample")
    settings = settings or AssaySettings()
    try:
        control = settings.control_among(joined["summary.csv"]["condition"])
    except InputError:
        # The name was checked before the run, so the control's videos have all failed.
        control = None
    return joined | {"repellency.csv": repellency(joined["summary.csv"], control)}


def replicate_means(summary: pd.DataFrame) -> pd.DataFrame:
    """Each measure by condition and replicate. Videos of one replicate are pooled by the time watched."""
    watched = summary[summary["watched_s"] > 0]
    totals = watched[list(MEASURES)].mul(watched["watched_s"], axis=0).assign(seconds=watched["watched_s"])
    pooled = totals.groupby([watched["condition"], watched["replicate"]], sort=False).sum()
    return pooled[list(MEASURES)].div(pooled["seconds"], axis=0).reset_index()


def repellency(summary: pd.DataFrame, control: str | None) -> pd.DataFrame:
    """A row for each treatment and measure, from all samples' summaries."""
    groups = dict(list(replicate_means(summary).groupby("condition", sort=False)))
    base = groups.pop(control, None) if control else None
    rows = [
        (condition, control, measure, *_compare(own[measure], base[measure]))
        for condition, own in groups.items()
        for measure in MEASURES
        if base is not None
    ]
    return pd.DataFrame(rows, columns=[column.name for column in columns.REPELLENCY])


def _compare(treated: pd.Series, control: pd.Series) -> tuple[float, ...]:
    ratio = treated.mean() / control.mean() if control.any() else math.nan
    low, high = _fieller(ratio, treated, control)
    percents = (100 * (1 - share) for share in (ratio, high, low))
    return len(treated), len(control), treated.mean(), control.mean(), *percents


def _fieller(ratio: float, above: pd.Series, below: pd.Series) -> tuple[float, float]:
    """The 95% interval of a ratio of means (Fieller 1954), with Welch's degrees of freedom."""
    from scipy.special import stdtrit

    if min(len(above), len(below)) < 2 or not ratio > 0:
        return math.nan, math.nan
    own, base = (float(np.var(values, ddof=1)) / len(values) / below.mean() ** 2 for values in (above, below))
    carried = ratio**2 * base
    if not own + carried:
        return math.nan, math.nan
    freedom = (own + carried) ** 2 / (own**2 / (len(above) - 1) + carried**2 / (len(below) - 1))
    t = stdtrit(freedom, 0.975)
    certainty = 1 - t**2 * base
    if certainty <= 0:
        return math.nan, math.nan
    margin = t * math.sqrt(own * certainty + carried)
    return max((ratio - margin) / certainty, 0), (ratio + margin) / certainty
