"""From a row of the sample sheet to a checked video sample."""

from statistics import fmean

from cytoloom.counting.corners import Polygon, parse_polygon
from cytoloom.errors import InputError
from cytoloom.io.choices import chosen_frames
from cytoloom.io.row import VIDEO_COLUMNS, SampleRow
from cytoloom.io.samples import Clip, Sample
from cytoloom.io.video import probe


def video_sample(row: SampleRow, name: str, folder: str, replicate: str) -> Sample:
    if unused := [column for column, value in row if value is not None and column not in VIDEO_COLUMNS]:
        raise InputError(
            f"{row.path}: the sample sheet gives it {', '.join(unused)}, which a video has no use for. "
            f"Fill in only {', '.join(VIDEO_COLUMNS)}."
        )
    video = probe(row.path)
    numbers = chosen_frames(row, video.frames)
    window = _window(row, video.size)
    clip = Clip(file=row.path, start=numbers.start, stop=numbers.stop, size=video.size, window=window)
    return Sample(name=name, folder=folder, replicate=replicate, condition=row.condition or "", clip=clip)


def _window(row: SampleRow, size: tuple[int, int]) -> Polygon | None:
    if row.window is None:
        return None
    try:
        corners = parse_polygon(row.window)
    except ValueError as error:
        raise InputError(f"{row.path}: its window cannot be {row.window!r}: {error}.") from None
    middle = map(fmean, zip(*corners, strict=True))
    if not all(0 <= place < side for place, side in zip(middle, size, strict=True)):
        raise InputError(
            f"{row.path}: its window lies outside the frame, which is {size[0]} x {size[1]} pixels as shown. "
            "Give the corners as x,y from the top left."
        )
    return corners
