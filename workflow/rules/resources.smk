# Threads, memory and time for each job, from the size of its stacks.

import math

# What Python and the libraries take before any image is read.
BASE_MB = 1200
CUDA_MB = 2000
BASE_MINUTES = 10
MOST_THREADS = 16
THREADED_BYTES_A_VOXEL = 20
THREADS_ON_A_CLUSTER = 4


def frame_voxels(job):
    """Of each frame of a job. Deskewing roughly doubles them."""
    growth = 2 if job.sample and job.sample.skew else 1
    return [growth * math.prod(frame.shape) for frame in job.frames]


def shared_cores(stage):
    """Jobs side by side use cores better than threads do, so threads only take up the cores left over."""

    def threads(wildcards):
        executor = workflow.executor_plugin
        if not workflow.is_main_process or (executor and not executor.common_settings.local_exec):
            return THREADS_ON_A_CLUSTER
        side_by_side = pending_jobs(stage)
        if memory := workflow.global_resources.get("mem_mb").value:
            job_mb = BASE_MB + THREADED_BYTES_A_VOXEL * max(frame_voxels(job_of(stage, wildcards))) / 1e6
            side_by_side = min(side_by_side, int(memory // job_mb))
        return max(1, min(MOST_THREADS, workflow.cores // max(1, side_by_side)))

    return threads


@cache
def pending_jobs(stage):
    return sum(job.stage.name == stage for job in RUN.ledger.pending())


def sized(stage, bytes_a_voxel=0, seconds_a_megavoxel=0, tables=False, gpu=False):
    """Memory follows one frame, or the cell tables if the job holds those. Both limits double on a retry."""

    def mem_mb(wildcards, attempt):
        job = job_of(stage, wildcards)
        voxels = frame_voxels(job) or [0]
        channels = len(job.sample.channel_names) if job.sample else 1
        images = max(voxels) * (bytes_a_voxel + 8 * (channels - 1))
        # A dense biofilm has a cell in 5,000 voxels, and a cell takes under 2,500 bytes.
        rows = sum(voxels) / 2 if tables else 0
        return round(BASE_MB + CUDA_MB * on_gpu + (images + rows) / 1e6) * 2 ** (attempt - 1)

    def runtime(wildcards, attempt):
        job = job_of(stage, wildcards)
        jobs = [job] if job.sample else [*job.reads, *job.after]
        voxels = sum(sum(frame_voxels(one)) for one in jobs)
        return round(BASE_MINUTES + voxels / 1e6 * seconds_a_megavoxel / 60) * 2 ** (attempt - 1)

    cluster = RUN.plan.config.cluster
    on_gpu = gpu and cluster.gpu
    placement = {
        "slurm_account": cluster.account,
        "slurm_partition": (on_gpu and cluster.gpu_partition) or cluster.partition,
        "gpu": int(on_gpu),
        # Counts the jobs that size their tiles to a local GPU, which should have it to themselves.
        "gpu_users": int(gpu),
    }
    return {"mem_mb": mem_mb, "runtime": runtime} | {
        name: value for name, value in placement.items() if value
    }
