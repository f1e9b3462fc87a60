"""Count mosquitoes."""

from collections.abc import Iterable

from cytoloom.counting.landings import find_landings
from cytoloom.counting.records import Landings
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.counting.watching import watch
from cytoloom.picture import Picture


def count_mosquitoes(pictures: Iterable[Picture], settings: MosquitoSettings | None = None) -> Landings:
    """The mosquitoes that sit on the netted window in each frame, and each one's landing.

    This is the task of Mkrtchyan (2017), chapter 4, with the tracking that she left as future work.

        pictures = (Still(index / 30, rgb) for index, rgb in enumerate(frames))
        counts = cytoloom.count_mosquitoes(pictures).counts
    """
    return find_landings(watch(pictures, settings), settings)
