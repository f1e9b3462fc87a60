# Threads, memory and time for each job, from the size of its stacks.

import math

from cytoloom.io.machine import has_gpu, memory_budget_mb

# What Python and the libraries take before any image is read.
BASE_MB = 1200
CUDA_MB = 2000
BASE_MINUTES = 10
MOST_THREADS = 16
THREADS_ON_A_CLUSTER = 4
# Each stage's function for `mem_mb`.
MEMORY = {}


def limit_resources():
    """Of a local run, where the user has not."""
    limits = {"mem_mb": memory_budget_mb(workflow.cores), "gpu_users": int(has_gpu())}
    for name, limit in limits.items():
        if limit and workflow.global_resources.get(name).value is None:
            workflow.register_resource(name, limit)


def frame_voxels(job):
    """Of each frame of a job. Deskewing roughly doubles them."""
    if job.sample and (clip := job.sample.clip):
        return [math.prod(clip.size)]
    growth = 2 if job.sample and job.sample.skew else 1
    return [growth * math.prod(frame.shape) for frame in job.frames]


def total_voxels(job):
    clip = job.sample and job.sample.clip
    return sum(frame_voxels(job)) * (len(clip.frames) if clip else 1)


def shared_cores(stage, on_a_cluster=True):
    """Jobs side by side use cores better than threads do, so threads only take up the cores left over."""

    def threads(wildcards):
        if not is_local():
            return THREADS_ON_A_CLUSTER if on_a_cluster else 1
        side_by_side = pending_jobs(stage)
        if memory := workflow.global_resources.get("mem_mb").value:
            side_by_side = min(side_by_side, memory // MEMORY[stage](wildcards, 1))
        return max(1, min(MOST_THREADS, workflow.cores // max(1, side_by_side)))

    return threads


@cache
def pending_jobs(stage):
    return sum(job.stage.name == stage for job in RUN.ledger.pending())


def sized(stage, bytes_a_voxel=0, seconds_a_megavoxel=0, extra_mb=0, minutes=0, tables=False, gpu=False):
    """Memory follows one frame, or the cell tables if the job holds those. Both limits double on a retry."""

    def mem_mb(wildcards, attempt):
        job = job_of(stage, wildcards)
        voxels = frame_voxels(job) or [0]
        channels = max(1, len(job.sample.channel_names)) if job.sample else 1
        images = max(voxels) * (bytes_a_voxel + 8 * (channels - 1))
        # A dense biofilm has a cell in 5,000 voxels, and a cell takes under 2,500 bytes.
        rows = sum(voxels) / 2 if tables else 0
        return round(BASE_MB + extra_mb + CUDA_MB * on_gpu + (images + rows) / 1e6) * 2 ** (attempt - 1)

    def runtime(wildcards, attempt):
        job = job_of(stage, wildcards)
        jobs = [job] if job.sample else [*job.reads, *job.after]
        voxels = sum(map(total_voxels, jobs))
        return round(BASE_MINUTES + minutes + voxels / 1e6 * seconds_a_megavoxel / 60) * 2 ** (attempt - 1)

    MEMORY[stage] = mem_mb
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
