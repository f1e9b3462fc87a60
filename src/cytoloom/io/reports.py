"""The report's files: its template, the samples' previews, and plots as PDF."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from cytoloom.locations import bundled


def read_templates() -> dict[str, str]:
    """The page's markup, style and script, by file name."""
    folder = bundled("resources") / "report"
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("[a-z]*")}


def write_preview(path: str | Path, preview: BaseModel) -> None:
    Path(path).write_text(preview.model_dump_json(), encoding="utf-8")


def read_preview[Part: BaseModel](path: str | Path, model: type[Part]) -> Part:
    return model.model_validate_json(Path(path).read_bytes())


def write_figures(folder: str | Path, figures: Mapping[str, bytes]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in figures.items():
        (Path(folder) / f"{name}.pdf").write_bytes(content)
