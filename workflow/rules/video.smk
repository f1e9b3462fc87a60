rule watch:
    """Decode a video once: find the window, steady it, and detect mosquitoes on it."""
    input:
        needs("watch"),
    output:
        marker("watch"),
    log:
        log_file("watch"),
    benchmark:
        benchmark_file("watch")
    priority: 3
    conda:
        environment("watch")
    threads: shared_cores("watch")
    resources:
        **sized("watch", seconds_a_megavoxel=0.1, gpu=True),
    script:
        "../scripts/watch.py"


rule count:
    """Follow the detections into landings, and count them in each frame."""
    input:
        needs("count"),
    output:
        marker("count"),
    log:
        log_file("count"),
    benchmark:
        benchmark_file("count")
    priority: 6
    conda:
        environment("assay")
    threads: 1
    resources:
        **sized("count", seconds_a_megavoxel=0.005),
    script:
        "../scripts/count.py"


rule annotate:
    """Write the video again, with the window and each landing marked."""
    input:
        needs("annotate"),
    output:
        marker("annotate"),
    log:
        log_file("annotate"),
    benchmark:
        benchmark_file("annotate")
    priority: 6
    conda:
        environment("assay")
    threads: 1
    resources:
        **sized("annotate", seconds_a_megavoxel=0.1),
    script:
        "../scripts/annotate.py"


rule compare:
    """Join the tables of all videos, and compute the repellency."""
    input:
        needs("compare"),
    output:
        marker("compare"),
    log:
        log_file("compare"),
    benchmark:
        benchmark_file("compare")
    priority: 8
    conda:
        environment("assay")
    threads: 1
    resources:
        **sized("compare", seconds_a_megavoxel=0.001),
    script:
        "../scripts/compare.py"


rule assay_preview:
    """Draw a video's part of the report."""
    input:
        needs("assay_preview"),
    output:
        marker("assay_preview"),
    log:
        log_file("assay_preview"),
    benchmark:
        benchmark_file("assay_preview")
    priority: 9
    conda:
        environment("assay")
    threads: 1
    resources:
        **sized("assay_preview", seconds_a_megavoxel=0.005),
    script:
        "../scripts/assay_preview.py"


rule assay_report:
    """Write the one page for the whole assay."""
    input:
        needs("assay_report"),
    output:
        marker("assay_report"),
    log:
        log_file("assay_report"),
    benchmark:
        benchmark_file("assay_report")
    priority: 9
    conda:
        environment("assay")
    threads: 1
    resources:
        **sized("assay_report"),
    script:
        "../scripts/assay_report.py"
