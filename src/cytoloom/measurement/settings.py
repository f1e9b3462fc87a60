"""Settings of the measure step."""

from typing import Literal

from pydantic import field_validator

from cytoloom.errors import InputError
from cytoloom.section import Section, setting


class MeasureSettings(Section):
    """Statistics of cells, frames, tracks and conditions."""

    method: Literal["biofilm", "tissue"] = setting(
        "biofilm", "`biofilm` measures from a substrate. `tissue` adds layers, walls and growth instead."
    )
    neighbourhood: float = setting(3.0, "Radius for local density and nematic order.", "um", gt=0, le=50)
    substrate_normal: tuple[float, float, float] | None = setting(
        None,
        "Direction z, y, x from the substrate into the biofilm: [1, 0, 0] if the stack starts at the glass, "
        "[-1, 0, 0] if it ends there. Default: fitted in each frame.",
    )
    substrate_offset: float | None = setting(
        None,
        "Place of the substrate along its normal, from the first voxel. Default: fitted in each frame.",
        "um",
    )
    shape_filter: Literal["biweight", "bi3", "gaussian"] = setting(
        "biweight", "How the shape filter weighs frames. `bi3` and `gaussian` are those of Wang (2021)."
    )
    shape_fidelity: float = setting(
        0.1, "The shape filter's rho: near 1 it follows the frames, near 0 it grows steadily.", gt=0, lt=1
    )
    reference: str | None = setting(
        None, "The condition that the others are compared with. Default: the first in the sample sheet."
    )

    @field_validator("substrate_normal")
    @classmethod
    def _has_a_direction(cls, normal: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if normal is not None and not any(normal):
            raise ValueError("it needs a direction, such as [1, 0, 0]")
        return normal

    def reference_among(self, conditions: list[str]) -> str:
        if self.reference is None:
            return conditions[0]
        if self.reference not in conditions:
            raise InputError(
                f"measure.reference is {self.reference!r}, but no sample has that condition. "
                f"Choose one of: {', '.join(dict.fromkeys(conditions))}."
            )
        return self.reference
