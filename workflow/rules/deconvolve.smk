rule deconvolve:
    """Undo the microscope's blur."""
    input:
        needs("deconvolve"),
    output:
        marker("deconvolve"),
    log:
        log_file("deconvolve"),
    benchmark:
        benchmark_file("deconvolve")
    priority: 2
    conda:
        environment("deconvolve")
    threads: shared_cores("deconvolve")
    resources:
        **sized("deconvolve", bytes_a_voxel=16, seconds_a_megavoxel=2),
    script:
        "../scripts/deconvolve.py"
