rule refine:
    """Mend the segmentation, or take in the user's own labels."""
    input:
        needs("refine"),
    output:
        marker("refine"),
    log:
        log_file("refine"),
    benchmark:
        benchmark_file("refine")
    priority: 4
    conda:
        environment("refine")
    threads: shared_cores("refine", on_a_cluster=False)
    resources:
        **sized("refine", bytes_a_voxel=18, seconds_a_megavoxel=2),
    script:
        "../scripts/refine.py"


rule publish:
    """Leave the latest labels in labels/, when the run stops short of tracking."""
    input:
        needs("publish"),
    output:
        marker("publish"),
    log:
        log_file("publish"),
    benchmark:
        benchmark_file("publish")
    priority: 5
    conda:
        environment("refine")
    threads: 1
    resources:
        **sized("publish"),
    script:
        "../scripts/publish.py"
