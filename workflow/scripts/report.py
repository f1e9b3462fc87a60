from harness import job

from cytoloom.io.reports import read_preview, write_figures
from cytoloom.io.tables import read_table
from cytoloom.pipeline.config import UNITS
from cytoloom.reporting.results import Preview, RunRecord
from cytoloom.reporting.step import report

config, samples = job.plan.config, job.plan.samples
frames = read_table(job.input("frames.csv"))
comparison = job.input("conditions.csv")
run = RunRecord(
    config.kind,
    [step for step in config.steps if step != "refine" or config.start != "labels"],
    config.model_dump(mode="json", include={"kind", "start", *config.steps}),
    job.earlier_versions(),
    job.plan.failures,
    UNITS,
)
page, figures = report(
    (read_preview(job.input("preview", sample=sample), Preview) for sample in samples),
    frames,
    run,
    read_table(comparison) if comparison.exists() else None,
    job.settings("report"),
)
job.output("report.html").write_text(page, encoding="utf-8")
write_figures(job.output("figures"), figures)
job.finish()
