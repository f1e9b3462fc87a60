"""A rendered mosquito assay on disk: the video, and its truth laid out like a sample's results."""

from pathlib import Path

from cytoloom.io.tables import write_table
from cytoloom.io.video_writer import write_video
from cytoloom.simulation.assay.film import Film


def write_film(folder: Path, film: Film, rate: float) -> tuple[Path, Path]:
    """Returns the video's path and the truth's."""
    video, truth = folder / "video.mp4", folder / "truth"
    truth.mkdir(parents=True, exist_ok=True)
    write_video(video, film, rate)
    write_table(truth / "counts.csv", film.counts)
    write_table(truth / "landings.csv", film.landings)
    return video, truth
