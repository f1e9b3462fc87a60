"""What a video's preview hands on to the page."""

from cytoloom.reporting.results import Part


class AssayPreview(Part):
    """Pictures whose names start with `still` are frames of the video."""

    video: str  # its size and rate, in words
    window: str | None  # the corners as first found, unless the user gave them
