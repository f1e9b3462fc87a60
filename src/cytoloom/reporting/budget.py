"""How the page's megabytes are shared, so that its size does not follow the experiment's."""

from collections.abc import Sequence

from cytoloom.reporting.settings import ReportSettings

MOST_SAMPLES = 400
_MOST_FRAMES = 12
# For the template, the summary and the plots of the whole experiment.
_RESERVED_BYTES = 2_000_000


def shown_frames(frames: int) -> list[int]:
    """The positions of the frames whose images a sample's preview may read."""
    return spread(range(frames), _MOST_FRAMES)


def sample_bytes(samples: int, settings: ReportSettings) -> int:
    """One sample's share of the page."""
    return int(settings.megabytes * 1e6 - _RESERVED_BYTES) // min(samples, MOST_SAMPLES)


def spread[T](items: Sequence[T], count: int) -> list[T]:
    """At most `count` evenly spaced items, with the last among them."""
    if count >= len(items):
        return list(items)
    step = (len(items) - 1) / max(count - 1, 1)
    return [items[-1 - round(index * step)] for index in reversed(range(count))]
