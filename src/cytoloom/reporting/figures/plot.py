"""The look that all plots share, and their way into the page and into PDF."""

import io
import logging
import math
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from cytoloom.reporting.encoding import data_uri
from cytoloom.reporting.results import Picture

WIDTH = 11.0  # inches, for the page's full width
INK, GREY, ACCENT = "#1f2933", "#9aa5b1", "#1b7f79"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c")
_PIXELS_AN_INCH = 97
_LARGEST_SVG = 300_000

# It warns of each PDF that Helvetica's plain weight is called medium.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Plot:
    """`photographic` plots hold images, and are smaller in the page as one bitmap."""

    figure: Figure
    caption: str
    photographic: bool = False

    def pdf(self) -> bytes:
        self._lay_out()
        # Embedding a font costs as much as drawing, so only a name in another script is given one.
        words = "".join(text.get_text() for text in self.figure.findobj(Text))
        is_western = words.encode("cp1252", "ignore").decode("cp1252") == words
        with matplotlib.rc_context({"pdf.use14corefonts": is_western}):
            return self._saved("pdf", metadata={"CreationDate": None})

    def picture(self) -> Picture:
        if not self.photographic and len(svg := self._saved("svg", metadata={"Date": None})) < _LARGEST_SVG:
            uri = data_uri("image/svg+xml", svg)
        else:
            uri = data_uri("image/webp", self._saved("webp", pil_kwargs={"quality": 85, "method": 2}))
        return Picture(
            uri=uri, width=round(self.figure.get_figwidth() * _PIXELS_AN_INCH), caption=self.caption
        )

    def _lay_out(self) -> None:
        """Laying out costs as much as drawing, so it is done once for all formats."""
        if engine := self.figure.get_layout_engine():
            engine.execute(self.figure)
            self.figure.set_layout_engine(None)

    def _saved(self, suffix: str, **options: Any) -> bytes:
        self._lay_out()
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=suffix, **options)
        return buffer.getvalue()


def style() -> AbstractContextManager[None]:
    """Plots are built and saved within this. It sets aside the user's own matplotlib settings."""
    return matplotlib.style.context(["default", _STYLE])


def rendered(plots: Iterable[tuple[str, Plot | None]]) -> tuple[dict[str, Picture], dict[str, bytes]]:
    """By name, each plot that exists: for the page, and as PDF."""
    pictures, files = {}, {}
    for name, plot in plots:
        if plot is not None:
            files[name], pictures[name] = plot.pdf(), plot.picture()
    return pictures, files


def legend(figure: Figure, handles: Iterable[Artist]) -> None:
    """Above the axes. Labels are passed on by hand, or those that start with _ would be dropped."""
    lines = list(handles)
    figure.legend(lines, [str(line.get_label()) for line in lines], loc="outside upper left", ncols=4)


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`count` axes in rows of `columns`, each row `height` inches tall. Fewer make a narrower figure."""
    rows, used = math.ceil(count / columns), min(count, columns)
    figure = Figure((WIDTH * used / columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, used, index + 1) for index in range(count)]


def short(name: str, length: int = 28) -> str:
    """A user's name, cut to fit beside an axis."""
    return name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}"


_STYLE = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    # Or each drawing would measure all the ticks again, to place the title.
    "axes.titley": 1.0,
    "axes.unicode_minus": False,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
    "svg.fonttype": "none",
    "svg.hashsalt": "cytoloom",
    "text.color": INK,
    # Dollar signs in a sample's name are not mathematics.
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
