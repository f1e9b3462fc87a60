"""The page that shows every table and figure."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from figures.names import AUTHORS, caption, file_name
from figures.verdicts import number, verdicts

_TEMPLATE = Path(__file__).with_name("index.html.jinja")


def page(names: Sequence[str], stored: Iterable[bytes], outdated: Collection[str]) -> str:
    """`stored` holds the entries that `make` wrote. A name without one is listed as not made."""
    entries = {entry["name"]: entry for entry in map(json.loads, stored)}
    results = [
        {"name": name, "caption": caption(name), "file": file_name(name), "outdated": name in outdated}
        | {"author": AUTHORS[name.split("-")[0]], "made": name in entries}
        | _described(entries.get(name, {}))
        for name in names
    ]
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return templates.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(results=results)


def _described(entry: dict[str, Any]) -> dict[str, Any]:
    entry = {"picture": None, "reduced": False, "verdicts": [], "rows": [], "not_run": []} | entry
    if not entry.get("scores"):
        return entry
    table = pd.DataFrame(entry["scores"])
    never = table.groupby("method", sort=False).filter(lambda rows: not (rows["status"] == "run").any())
    valued = table[table["measure"] != ""]
    better = dict(zip(valued["measure"], valued["better"], strict=True))
    rows = [
        {
            "case": case,
            "method": method,
            "ours": group["role"].iloc[0] == "cytoloom",
            "repeats": int(group["repeats"].max()),
            "cells": {row["measure"]: _cell(row) for row in group.to_dict("records")},
        }
        for (case, method), group in valued.groupby(["case", "method"], sort=False)
    ]
    not_run = never.drop_duplicates("method")[["method", "status"]].to_numpy().tolist()
    return entry | {"verdicts": verdicts(table), "rows": rows, "better": better, "not_run": not_run}


def _cell(row: dict[Any, Any]) -> dict[str, str]:
    texts = {key: "" if pd.isna(row[key]) else number(row[key]) for key in ("measured", "quoted")}
    spread = "" if pd.isna(row["sd"]) else number(float(f"{row['sd']:.2g}"))
    return texts | {"sd": spread, "gap": "undefined" if row["status"] == "run" else "not run"}
