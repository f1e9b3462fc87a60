from harness import job

from cytoloom.assay.experiment import combine
from cytoloom.assay.tables import TABLES
from cytoloom.io.tables import read_table, write_table

tables = {
    sample.name: {name: read_table(job.input(name, sample=sample)) for name in TABLES}
    for sample in job.plan.samples
}
for name, table in combine(tables, job.design(), job.settings("assay")).items():
    write_table(job.output(name), table)
job.finish()
