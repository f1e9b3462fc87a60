rule register:
    """Map each frame onto the next."""
    input:
        needs("register"),
    output:
        marker("register"),
    log:
        log_file("register"),
    benchmark:
        benchmark_file("register")
    priority: 5
    conda:
        environment("register")
    threads: 1
    resources:
        **sized("register", bytes_a_voxel=12, seconds_a_megavoxel=1),
    script:
        "../scripts/register.py"
