"""Plain statements, computed from a table of scores, of where ours is worse or the ranking differs."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def verdicts(table: pd.DataFrame) -> list[str]:
    """`table` is from `Scores.table`. Values that print alike count as equal."""
    judged = table[table["better"] != "neither"].copy()
    sign = judged["better"].map({"higher": 1, "lower": -1})
    for column in ("measured", "quoted"):
        judged[f"{column}_merit"] = sign * judged[column].map(number).astype(float)
    found = []
    for (case, measure), rows in judged.groupby(["case", "measure"], sort=False):
        where = f"{measure}, {case}" if case else str(measure)
        for check in (_below_quoted, _behind_baseline, _reordered):
            found += [f"{where}: {statement}." for statement in check(rows)]
    return found


def _below_quoted(rows: pd.DataFrame) -> Iterator[str]:
    worse = (rows["role"] == "cytoloom") & (rows["measured_merit"] < rows["quoted_merit"])
    for _, row in rows[worse].iterrows():
        values = f"{number(row.measured)} against {number(row.quoted)}"
        yield f"our {row.method} is worse than published ({values})"


def _behind_baseline(rows: pd.DataFrame) -> Iterator[str]:
    ranked = rows.dropna(subset="measured").sort_values("measured_merit", ascending=False)
    ours, others = ranked[ranked["role"] == "cytoloom"], ranked[ranked["role"] == "baseline"]
    if len(ours) and len(others) and others.iloc[0].measured_merit > ours.iloc[0].measured_merit:
        best, rival = ours.iloc[0], others.iloc[0]
        close = abs(best.measured - rival.measured) < pd.Series([best.sd, rival.sd]).max()
        yield (
            f"the baseline {rival.method} beats our {best.method} ({number(rival.measured)} against "
            f"{number(best.measured)}{', within the spread' if close else ''})"
        )


def _reordered(rows: pd.DataFrame) -> Iterator[str]:
    both = rows.dropna(subset=["measured", "quoted"])
    merits = both[["measured_merit", "quoted_merit"]].to_numpy()
    if any((first - second).prod() < 0 for first, second in combinations(merits, 2)):
        here, there = (
            " > ".join(both.groupby(-both[column])["method"].agg(" = ".join))
            for column in ("measured_merit", "quoted_merit")
        )
        yield f"the ranking differs. Here, best first: {here}. Published: {there}"
