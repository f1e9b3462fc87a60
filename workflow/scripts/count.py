from harness import job

from cytoloom.assay.tables import tabulate
from cytoloom.counting.landings import find_landings
from cytoloom.io.tables import write_table
from cytoloom.io.watches import read_watch

found = find_landings(read_watch(job.input("watch")), job.settings("mosquito"))
for name, table in tabulate(found, job.settings("assay"), job.sample.clip.start).items():
    write_table(job.output(name), table)
job.counts["landings"] = len(found.landings)
job.finish()
