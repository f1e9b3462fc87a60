"""What to distrust in a video's results, and in the comparison of conditions."""

from collections.abc import Iterator, Mapping

import pandas as pd

from cytoloom.reporting.results import Remark
from cytoloom.reporting.wording import count, frame_ranges

# The range that the detector is made and measured for.
_LENGTHS_PX = (15, 80)
_MOST_MOSQUITOES = 35
_LOW_CONFIDENCE = 0.5
_NOTABLE_SHARE = 0.1
_FEW = 3


def sample_remarks(tables: Mapping[str, pd.DataFrame]) -> Iterator[Remark]:
    counts, landings, summary = tables["counts.csv"], tables["landings.csv"], tables["summary.csv"].iloc[0]
    if landings.empty:
        yield Remark(text="No mosquito landed. Check the window's outline in the frames below.")
        return
    if len(crowded := counts["frame"][counts["count"].gt(_MOST_MOSQUITOES).fillna(False)]):
        text = f"Over {_MOST_MOSQUITOES} mosquitoes sit at once. Such crowds may be counted too low."
        yield Remark(text=text, where=frame_ranges(crowded))
    if not _LENGTHS_PX[0] <= (length := landings["length_px"].median()) <= _LENGTHS_PX[1]:
        yield Remark(
            text=f"The mosquitoes are about {length:.0f} pixels long, and the detector is made for "
            f"{_LENGTHS_PX[0]} to {_LENGTHS_PX[1]}. Check the counts with cytoloom score."
        )
    doubtful = landings["confidence"] < _LOW_CONFIDENCE
    if doubtful.sum() >= _FEW and doubtful.mean() >= _NOTABLE_SHARE:
        text = f"Doubtful landings: {doubtful.mean():.0%} have a confidence under {_LOW_CONFIDENCE}."
        yield Remark(text=text)
    if summary["departures"] < len(landings) / 2:
        yield Remark(
            text=f"Of {count(len(landings), 'landing')}, {int(summary['departures'])} ended in view. "
            "The mean stay needs a longer video."
        )


def experiment_notes(summary: pd.DataFrame, repellency: pd.DataFrame) -> Iterator[str]:
    if repellency.empty:
        if summary["condition"].nunique() > 1:
            yield (
                "There is no repellency, as no single condition with results is named like a control. "
                "Name it with --set assay.control=NAME."
            )
    elif not repellency["control_mean"].any():
        yield "No mosquito landed on the control, so repellency is undefined. Check that the cage was avid."
    elif len(unassigned := summary["sample"][summary["condition"].isna()]):
        yield f"{count(len(unassigned), 'sample')} with no condition took no part in the repellency."
