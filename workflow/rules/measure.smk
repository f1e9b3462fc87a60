rule measure:
    """Measure each cell and each frame."""
    input:
        needs("measure"),
    output:
        marker("measure"),
    log:
        log_file("measure"),
    benchmark:
        benchmark_file("measure")
    priority: 8
    conda:
        environment("measure")
    threads: shared_cores("measure", on_a_cluster=False)
    resources:
        **sized("measure", bytes_a_voxel=14, seconds_a_megavoxel=1),
    script:
        "../scripts/measure.py"


rule tabulate:
    """Join a sample's measurements with its lineage."""
    input:
        needs("tabulate"),
    output:
        marker("tabulate"),
    log:
        log_file("tabulate"),
    benchmark:
        benchmark_file("tabulate")
    priority: 9
    conda:
        environment("measure")
    threads: 1
    resources:
        **sized("tabulate", seconds_a_megavoxel=0.2, tables=True),
    script:
        "../scripts/tabulate.py"


rule export:
    """Write a sample's tracks in other tools' formats."""
    input:
        needs("export"),
    output:
        marker("export"),
    log:
        log_file("export"),
    benchmark:
        benchmark_file("export")
    priority: 9
    conda:
        environment("report")
    threads: 1
    resources:
        **sized("export", bytes_a_voxel=10, seconds_a_megavoxel=0.2, tables=True),
    script:
        "../scripts/export.py"


rule combine:
    """Join the tables of all samples, and compare the conditions."""
    input:
        needs("combine"),
    output:
        marker("combine"),
    log:
        log_file("combine"),
    benchmark:
        benchmark_file("combine")
    priority: 9
    conda:
        environment("measure")
    threads: 1
    resources:
        **sized("combine", seconds_a_megavoxel=0.02),
    script:
        "../scripts/combine.py"
