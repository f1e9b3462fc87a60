from harness import job

from cytoloom.io.joined_tables import join_tables
from cytoloom.io.tables import read_table, write_table
from cytoloom.measurement.conditions import compare_conditions

samples = job.plan.samples
for name in ("cells.csv", "frames.csv", "tracks.csv"):
    join_tables([job.input(name, sample=sample) for sample in samples], job.output(name))
if any(sample.condition for sample in samples):
    frames, tracks = read_table(job.output("frames.csv")), read_table(job.output("tracks.csv"))
    conditions, replicates = compare_conditions(frames, tracks, job.design(), job.settings("measure"))
    write_table(job.output("conditions.csv"), conditions)
    write_table(job.output("replicates.csv"), replicates)
job.finish()
