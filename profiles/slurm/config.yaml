# The partition, the account and the GPU are settings of the experiment: see `cluster` in config/README.md.
executor: slurm
jobs: 100
scheduler: greedy
# Memory and time double with each attempt.
retries: 2
latency-wait: 60
# Works on clusters without job accounting too.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# Short jobs that follow one another share an allocation.
groups:
  prepare: images
  deconvolve: images
  register: lineage
  track: lineage
  reconstruct: shapes
  measure: shapes
  tabulate: tables
  export: tables
  preview: tables
  combine: experiment
  report: experiment
  render: tuning
  tune: tuning
  count: landings
  assay_preview: landings
  compare: assay
  assay_report: assay
