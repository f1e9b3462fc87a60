usage:
  mandatory-flags:
    desc: Any number of cores gives the same results.
    flags: --cores all
  software-stack-deployment:
    conda: true
  report: false
