rule prepare:
    """Read a batch of frames, subtract the background and deskew."""
    input:
        needs("prepare"),
    output:
        marker("prepare"),
    log:
        log_file("prepare"),
    benchmark:
        benchmark_file("prepare")
    priority: 1
    conda:
        environment("prepare")
    threads: shared_cores("prepare", on_a_cluster=False)
    resources:
        **sized("prepare", bytes_a_voxel=16, seconds_a_megavoxel=0.3),
    script:
        "../scripts/prepare.py"
