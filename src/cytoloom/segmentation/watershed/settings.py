"""Settings of the watershed, which segments walled tissue."""

from cytoloom.section import Section, setting


class WatershedSettings(Section):
    """The keys of `segment` that `method: watershed` reads."""

    h: float | None = setting(
        None,
        "Watershed: how far a wall must rise above a cell's floor to part two cells, as a share of the local "
        "wall brightness. Higher gives fewer cells. Chosen for each frame if empty.",
        gt=0,
    )
    smoothing_um: float | None = setting(
        None,
        "Watershed: the Gaussian blur before looking for cells. Chosen for each frame if empty.",
        "um",
        gt=0,
        le=10,
    )
