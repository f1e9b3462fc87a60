from harness import job

from cytoloom.counting.landings import find_landings
from cytoloom.io.reports import write_figures, write_preview
from cytoloom.io.video import probe
from cytoloom.io.watches import read_watch
from cytoloom.reporting.assay.step import preview

clip, watched = job.sample.clip, read_watch(job.input("watch"))
found = find_landings(watched, job.settings("mosquito"))
part, figures = preview(job.sample.name, probe(clip.file), watched, found, job.settings("assay"), clip.start)
write_preview(job.output("preview"), part)
write_figures(job.output("figures"), figures)
job.finish()
