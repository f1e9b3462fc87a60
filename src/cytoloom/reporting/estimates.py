"""The automatic estimates of a sample, summarised over its frames."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from cytoloom.reporting.results import Estimate
from cytoloom.reporting.wording import number


def summarise(estimates: Mapping[int | None, Mapping[str, Any]]) -> list[Estimate]:
    by_key = defaultdict(list)
    for of_frame in estimates.values():
        for key, value in of_frame.items():
            if value is not None:
                by_key[key].append(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
    return [_estimate(key, values) for key, values in by_key.items()]


def typed(value: Any) -> str:
    """A value as it is typed after `--set key=`."""
    match value:
        case bool():
            return str(value).lower()
        case float():
            return np.format_float_positional(value + 0.0, 4, fractional=False, trim="-")
        case list() | tuple():
            return f"[{', '.join(map(typed, value))}]"
    return str(value)


def _estimate(key: str, values: list[Any]) -> Estimate:
    span = ""
    if len({typed(value) for value in values}) > 1:
        span = "varies"
        if all(isinstance(value, int | float) for value in values):
            values = sorted(values)
            low, high = number(values[0]), number(values[-1])
            span = "" if low == high else f"{low} to {high}"
    return Estimate(key=key, value=typed(values[len(values) // 2]), span=span)
