from harness import job

from cytoloom.io.ctc import write_ctc
from cytoloom.io.geff import write_geff
from cytoloom.io.parents import write_parents
from cytoloom.io.tables import read_table

cells = read_table(job.input("cells.csv"))
write_ctc(job.output("ctc"), cells, job.series("labels"), [frame.number for frame in job.frames])
write_geff(job.output("geff"), cells)
if job.settings("kind") == "tissue":
    linked = cells.dropna(subset="previous")
    for frame in job.frames[1:]:
        rows = linked.loc[linked.frame == frame.number, ["label", "previous"]]
        write_parents(job.output("parents", frame), rows.to_numpy(int))
job.finish()
