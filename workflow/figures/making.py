"""Run one study, and write its tables, its figures and what the index shows of them."""

import json
import textwrap
from importlib import import_module
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from cytoloom.io.tables import write_table
from cytoloom.reporting.figures.plot import Plot, style
from figures.names import caption, file_name
from figures.study import Effort, Plate, Table

REDUCED = "Reduced run (--quick): fewer seeds and smaller inputs."
# No text here is a user's, and logarithmic axes need mathematics. The font is the one that matplotlib brings.
_STYLE: Any = {"text.parse_math": True, "font.sans-serif": ["DejaVu Sans"]}
_LETTERS_AN_INCH, _LINE_INCHES = 16, 0.16


def make(study: str, effort: Effort, folder: Path) -> list[str]:
    """Write each result of the study into `folder`, with a NAME.json for the index. Returns their names."""
    module = import_module(f"figures.studies.{study}")
    made = []
    with style(), rc_context(_STYLE):
        for result in module.run(effort):
            _write(result, effort.quick, folder)
            made.append(result.name)
    if sorted(made) != sorted(module.MAKES):
        raise ValueError(f"{study} made {made}, but its MAKES lists {module.MAKES}")
    return made


def _write(result: Table | Plate, quick: bool, folder: Path) -> None:
    entry: dict[str, object] = {key: getattr(result, key) for key in ("name", "title", "data", "notes")}
    entry["reduced"] = quick
    file = folder / file_name(result.name)
    if result.scores is not None:
        entry["scores"] = result.scores.table().to_dict("list")
    if isinstance(result, Table):
        write_table(file, result.scores.table().assign(data=result.data, run="reduced" if quick else "full"))
    else:
        source = f"{result.data} {REDUCED if quick else ''}"
        _sign(result.figure, f"After {caption(result.name)}. {result.title}", source)
        entry["picture"] = Plot(result.figure, "", photographic=True).picture().uri
        result.figure.savefig(file, metadata={"CreationDate": None})
    (folder / f"{result.name}.json").write_text(json.dumps(entry), encoding="utf-8")


def _sign(figure: Figure, title: str, source: str) -> None:
    """A PDF that is passed on alone still says what it is, and from which data."""
    lines = textwrap.wrap(source, int(_LETTERS_AN_INCH * figure.get_figwidth()))
    figure.set_figheight(figure.get_figheight() + _LINE_INCHES * (len(lines) + 3))
    figure.suptitle(title, x=0.005, ha="left", fontsize=11, fontweight="bold")
    figure.supxlabel("\n".join(lines), x=0.005, ha="left", fontsize=8)
