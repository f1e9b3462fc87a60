rule reconstruct:
    """Fit a model and a surface to each cell."""
    input:
        needs("reconstruct"),
    output:
        marker("reconstruct"),
    log:
        log_file("reconstruct"),
    benchmark:
        benchmark_file("reconstruct")
    priority: 7
    conda:
        environment("reconstruct")
    threads: shared_cores("reconstruct", on_a_cluster=False)
    resources:
        **sized("reconstruct", bytes_a_voxel=14, seconds_a_megavoxel=2),
    script:
        "../scripts/reconstruct.py"
