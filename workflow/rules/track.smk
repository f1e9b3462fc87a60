rule track:
    """Link cells through time, and write the final labels."""
    input:
        needs("track"),
    output:
        marker("track"),
    log:
        log_file("track"),
    benchmark:
        benchmark_file("track")
    priority: 6
    conda:
        environment("track")
    threads: 1
    resources:
        **sized("track", bytes_a_voxel=18, seconds_a_megavoxel=1),
    script:
        "../scripts/track.py"


rule align:
    """Turn and shift each frame's stacks onto the first frame."""
    input:
        needs("align"),
    output:
        marker("align"),
    log:
        log_file("align"),
    benchmark:
        benchmark_file("align")
    priority: 6
    conda:
        environment("register")
    threads: 1
    resources:
        **sized("align", bytes_a_voxel=20, seconds_a_megavoxel=2),
    script:
        "../scripts/align.py"
