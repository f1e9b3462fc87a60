"""Settings of the mosquito tables."""

import re
from collections.abc import Iterable

from pydantic import ConfigDict

from cytoloom.errors import InputError
from cytoloom.section import Section, setting

# The surest first. A positive control is a known repellent, so it is never the reference.
_CONTROL_NAMES = (
    r"^(controls?|ctrl|ctl|ctr)$",
    r"^(?!.*(\bpos|\+)).*\b(controls?|ctrl|ctl)(\b|\d)",
    r"^(untreated|blank|placebo|solvent|vehicle|none|no (repellent|treatment))\b",
)


class AssaySettings(Section):
    """Tables of a mosquito assay, and its annotated video."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    span: float = setting(5.0, "The time that each row of means.csv covers.", "s", ge=0.1, le=3600)
    control: str | None = setting(
        None, "The condition that repellency is measured against. Default: the one named like a control."
    )
    annotate: bool = setting(False, "Write annotated.mp4: the video with the window and each landing marked.")

    def control_among(self, conditions: Iterable[str | None]) -> str | None:
        """The control, or None if no name, or more than one, is that of a control."""
        names = {name: _plain(name) for name in conditions if isinstance(name, str) and name}
        if self.control is not None:
            if named := [name for name, plain in names.items() if plain == _plain(self.control)]:
                return self.control if self.control in named else named[0]
            raise InputError(
                f"assay.control is {self.control!r}, but no sample has that condition. "
                + (f"Choose one of: {', '.join(names)}." if names else "Give conditions in a sample sheet.")
            )
        for pattern in _CONTROL_NAMES:
            if named := [name for name, plain in names.items() if re.search(pattern, plain)]:
                return named[0] if len(named) == 1 else None
        return None


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
