"""Settings of the prepare step."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from cytoloom.errors import InputError
from cytoloom.microscope import Skew
from cytoloom.section import Section, setting


class PrepareSettings(Section):
    """Correct for the camera, subtract the background, deskew, and align the channels."""

    axes: str | None = setting(
        None,
        "The order of a TIFF's stored axes, such as TZYX, where the file's own names are missing or wrong.",
        pattern="^(?:T?C?Z?|T?ZC|CT?Z?|CZT|ZT?C?|ZCT)YXC?$",
    )
    background: float | tuple[float, ...] | None = setting(
        None, "The level to subtract: one, or one a channel. Estimated in each frame if empty.", "counts"
    )
    dark: Path | None = setting(None, "An image taken with no light, subtracted from every plane.")
    flat: Path | None = setting(None, "An image of an even sample, which every plane is divided by.")
    deskew: bool | None = setting(
        None, "Whether the stack is a stage scan to deskew. If empty, the file or `skew_angle` decides."
    )
    skew_angle: float | None = setting(
        None,
        "Between the light sheet and the stage's travel. From the file if empty.",
        "degrees",
        gt=0,
        lt=90,
    )
    skew_axis: Literal["x", "y"] | None = setting(
        None, "The image axis that the sample slides along. From the file if empty, and otherwise x."
    )
    skew_direction: Literal[-1, 1] | None = setting(
        None, "1 moves later planes towards higher x or y, -1 towards lower. Found from the image if empty."
    )
    rotate: bool = setting(False, "Turn a deskewed stack so that z is the height above the coverslip.")
    align_channels: bool = setting(True, "Shift the chosen channels onto the first of them.")
    channel_shifts: tuple[tuple[float, float, float], ...] | None = setting(
        None, "The z, y, x shift of each chosen channel after the first. Estimated if empty.", "um"
    )

    def backgrounds(self, channels: int) -> Sequence[float | None]:
        """The level given for each of an image's channels."""
        levels = self.background if isinstance(self.background, tuple) else (self.background,)
        if len(levels) not in (1, channels):
            raise InputError(
                f"prepare.background has {len(levels)} levels for {channels} channels. "
                "Give one for all, or one for each."
            )
        return levels * (channels // len(levels))

    def skew(self, stated: Skew | None = None) -> Skew | None:
        """The geometry to deskew with: these settings, laid over what the file states."""
        angle = self.skew_angle or (stated and stated.angle)
        if self.deskew is False or not angle:
            return None
        stated = stated or Skew(angle)
        return Skew(angle, self.skew_axis or stated.axis, self.skew_direction or stated.direction)
