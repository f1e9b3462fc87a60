from harness import job

from cytoloom.io.reports import write_figures, write_preview
from cytoloom.io.stacks import read_stack
from cytoloom.io.tables import read_table
from cytoloom.io.transforms import read_transforms
from cytoloom.reporting.results import SampleResults
from cytoloom.reporting.step import preview

# Each image's kind of file, and the step that leaves it. An earlier run's files must not be shown.
SOURCES = {
    "raw": ("prepared", "prepare"),
    "deconvolved": ("deconvolved", "deconvolve"),
    "evidence": ("evidence", "segment"),
    "unrefined": ("segmented", "refine"),
}


def stage(name, position):
    kind, step = SOURCES[name]
    path = job.input(kind, job.frames[position])
    ran = step in job.plan.config.steps and job.plan.config.start != "labels"
    return read_stack(path)[0] if ran and path.exists() else None


estimates, flags = job.earlier_notes()
results = SampleResults(
    job.sample.name,
    job.settings("kind"),
    *(read_table(job.input(name)) for name in ("cells.csv", "frames.csv", "tracks.csv")),
    labels=job.series("labels"),
    stage=stage,
    transforms=read_transforms(job.input("transforms")),
    estimates=estimates,
    flags=flags,
    corrected=[frame.number for frame in job.frames if frame.corrected],
)
part, figures = preview(results, job.settings("report"))
write_preview(job.output("preview"), part)
write_figures(job.output("figures"), figures)
job.finish()
