from harness import job

import pandas as pd

from cytoloom.io.measurements import StoredMeasurements
from cytoloom.io.tables import read_table, write_table
from cytoloom.io.transforms import read_transforms
from cytoloom.measurement.sample import tabulate

tables = tabulate(
    job.sample.name,
    StoredMeasurements({frame.number: job.input("measurements", frame) for frame in job.frames}),
    pd.concat([read_table(job.input("lineage", frame)) for frame in job.frames], ignore_index=True),
    {frame.number: frame.time_min for frame in job.frames},
    job.settings("measure"),
    transforms=read_transforms(job.input("transforms")),
    condition=job.sample.condition,
    replicate=job.sample.replicate,
)
for name in ("cells", "frames", "tracks", "gaps", "walls"):
    if (table := getattr(tables, name)) is not None:
        write_table(job.output(f"{name}.csv"), table)
job.note(None, {}, tables.flags)
job.counts["cells in the last frame"] = int((tables.cells["frame"] == job.frames[-1].number).sum())
if len(job.frames) > 1:
    job.counts["divisions"] = int(tables.tracks["parent_track"].nunique())
job.finish()
