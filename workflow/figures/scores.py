"""Measured values beside published ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

type Better = Literal["higher", "lower", "neither"]
type Key = tuple[str, str, str]


class Scores:
    """A value for each case (a data set or a condition), method and measure, over seeds.

    `measures` says which way each measure is better. `ours` names the methods that cytoloom ships; the
    others are baselines. A dissertation's method that cytoloom has gets one name, for both its measured
    and its quoted values.
    """

    def __init__(self, measures: Mapping[str, Better], ours: Sequence[str]) -> None:
        self.measures, self.ours = dict(measures), tuple(ours)
        self.values: dict[Key, list[float]] = defaultdict(list)
        self.quoted: dict[Key, float] = {}
        self.not_run: dict[str, str] = {}

    def add(self, case: str, method: str, values: Mapping[str, float]) -> None:
        """Record one seed's values. NaN stands for undefined, and is left out of the mean."""
        for measure, value in values.items():
            self.values[self._key(case, method, measure)].append(float(value))

    def quote(self, case: str, method: str, values: Mapping[str, float]) -> None:
        """Record what the dissertation prints."""
        for measure, value in values.items():
            self.quoted[self._key(case, method, measure)] = value

    def skip(self, method: str, reason: str) -> None:
        """Mark a method of the dissertation's comparison as not run."""
        self.not_run[method] = reason

    def table(self) -> pd.DataFrame:
        """A row for each case, method and measure, in the order in which they were first named."""
        keys = [*self.values, *self.quoted]
        named = {method for _, method, _ in keys}
        keys += [("", method, "") for method in self.not_run if method not in named]
        cases, methods = (list(dict.fromkeys(key[part] for key in keys)) for part in (0, 1))
        measures = [*self.measures, ""]

        def place(key: Key) -> tuple[int, int, int]:
            return cases.index(key[0]), methods.index(key[1]), measures.index(key[2])

        return pd.DataFrame(map(self._row, sorted(set(keys), key=place)))

    def _row(self, key: Key) -> dict[str, object]:
        case, method, measure = key
        values = np.array([value for value in self.values.get(key, []) if not np.isnan(value)])
        reason = "" if key in self.values else self.not_run.get(method, "")
        return {
            "case": case,
            "method": method,
            "role": "cytoloom" if method in self.ours else "baseline",
            "measure": measure,
            "better": self.measures.get(measure, "neither"),
            "measured": values.mean() if len(values) else np.nan,
            "sd": values.std(ddof=1) if len(values) > 1 else np.nan,
            "repeats": len(values),
            "quoted": self.quoted.get(key, np.nan),
            "status": "run" if key in self.values else f"not run: {reason}".removesuffix(": "),
        }

    def _key(self, case: str, method: str, measure: str) -> Key:
        if measure not in self.measures:
            raise KeyError(f"{measure!r} is not among the measures {list(self.measures)}")
        return case, method, measure
