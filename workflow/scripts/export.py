from harness import job

from cytoloom.io.ctc import write_ctc
from cytoloom.io.geff import write_geff
from cytoloom.io.tables import read_table

cells = read_table(job.input("cells.csv"))
write_ctc(job.output("ctc"), cells, job.series("labels"), [frame.number for frame in job.frames])
write_geff(job.output("geff"), cells)
job.finish()
