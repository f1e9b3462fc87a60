"""Settings of the track step."""

from typing import Literal

from cytoloom.section import Section, setting


class TrackSettings(Section):
    """Link each cell to itself, or to its mother, one frame earlier."""

    method: Literal["rods", "graph"] = setting(
        "rods",
        "rods follows a growing colony of rods or cocci; graph matches the neighbourhoods of walled cells.",
    )
    close_gaps: bool = setting(True, "Continue the track of a cell that is missing from one frame.")
    repair: bool = setting(
        True, "Mend a false merge or split from the frames around it. Never done under --start labels."
    )
    growth: float | None = setting(
        None, "Factor by which a cell's volume grows from frame to frame (rods). Measured if not set.", gt=0
    )
