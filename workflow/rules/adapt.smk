rule learn:
    """Learn the microscope's look from a few of the stacks."""
    input:
        needs("learn"),
    output:
        marker("learn"),
    log:
        log_file("learn"),
    benchmark:
        benchmark_file("learn")
    priority: 2
    conda:
        environment("adapt")
    threads: shared_cores("learn")
    resources:
        **sized(
            "learn", bytes_a_voxel=20, extra_mb=600, minutes=RUN.plan.config.adapt.gan_steps / 50, gpu=True
        ),
    script:
        "../scripts/learn.py"


rule render:
    """Render simulated colonies in that look."""
    input:
        needs("render"),
    output:
        marker("render"),
    log:
        log_file("render"),
    benchmark:
        benchmark_file("render")
    priority: 2
    conda:
        environment("adapt")
    threads: shared_cores("render")
    resources:
        **sized("render", extra_mb=600, minutes=RUN.plan.config.adapt.scenes / 50, gpu=True),
    script:
        "../scripts/render.py"


rule tune:
    """Fine-tune the U-Net on them."""
    input:
        needs("tune"),
    output:
        marker("tune"),
    log:
        log_file("tune"),
    benchmark:
        benchmark_file("tune")
    priority: 2
    conda:
        environment("adapt")
    threads: shared_cores("tune")
    resources:
        **sized(
            "tune",
            extra_mb=600 + 2 * RUN.plan.config.adapt.scenes,
            minutes=RUN.plan.config.adapt.tuning_steps / 20,
            gpu=True,
        ),
    script:
        "../scripts/tune.py"
