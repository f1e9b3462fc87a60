"""What a video's preview hands on to the page."""

from cytoloom.reporting.results import Part


class AssayPreview(Part):
    """Pictures whose names start with `still` are frames of the video. `video` describes its file."""

    video: str
