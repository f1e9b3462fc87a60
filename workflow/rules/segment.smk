rule segment:
    """Find the cells."""
    input:
        needs("segment"),
    output:
        marker("segment"),
    log:
        log_file("segment"),
    benchmark:
        benchmark_file("segment")
    priority: 3
    conda:
        environment("segment")
    threads: shared_cores("segment")
    resources:
        **sized(
            "segment",
            bytes_a_voxel=100 if RUN.plan.config.segment.method in ("lcuts", "bact3d") else 20,
            seconds_a_megavoxel=5,
            gpu=RUN.plan.config.uses_unet,
        ),
    script:
        "../scripts/segment.py"
