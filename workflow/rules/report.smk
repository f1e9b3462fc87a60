rule preview:
    """Draw a sample's part of the report, while its stacks are at hand."""
    input:
        needs("preview"),
    output:
        marker("preview"),
    log:
        log_file("preview"),
    benchmark:
        benchmark_file("preview")
    priority: 9
    conda:
        environment("report")
    threads: 1
    resources:
        **sized("preview", bytes_a_voxel=14, seconds_a_megavoxel=0.2, tables=True),
    script:
        "../scripts/preview.py"


rule report:
    """Write the one page for the whole experiment."""
    input:
        needs("report"),
    output:
        marker("report"),
    log:
        log_file("report"),
    benchmark:
        benchmark_file("report")
    priority: 9
    conda:
        environment("report")
    threads: 1
    resources:
        **sized("report", seconds_a_megavoxel=0.001),
    script:
        "../scripts/report.py"
