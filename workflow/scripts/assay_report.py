from harness import job

from cytoloom.io.reports import read_preview, write_figures
from cytoloom.io.tables import read_table
from cytoloom.pipeline.config import UNITS
from cytoloom.reporting.assay.results import AssayPreview
from cytoloom.reporting.assay.step import report
from cytoloom.reporting.results import RunRecord

config = job.plan.config
settings = config.model_dump(mode="json", include={"kind", "mosquito", "assay", "report"})
page, figures = report(
    [read_preview(job.input("preview", sample=sample), AssayPreview) for sample in job.plan.samples],
    {name: read_table(job.input(name)) for name in ("means.csv", "summary.csv", "repellency.csv")},
    RunRecord(config.kind, config.steps, settings, job.earlier_versions(), job.plan.failures, UNITS),
    job.settings("report"),
)
job.output("report.html").write_text(page, encoding="utf-8")
write_figures(job.output("figures"), figures)
job.finish()
