from harness import job

from cytoloom.io.samples import read_calibration, read_frames
from cytoloom.io.stacks import write_stack
from cytoloom.preparation.step import prepare_in_detail

sample = job.sample
dark, flat = read_calibration(sample)
for frame, raw in zip(job.frames, read_frames(job.frames), strict=True):
    prepared = prepare_in_detail(
        raw,
        frame.voxel,
        job.settings("prepare"),
        chosen=sample.chosen,
        skew=sample.skew,
        dark=dark,
        flat=flat,
    )
    write_stack(job.output("prepared", frame), prepared.image, prepared.voxel)
    if len(sample.channel_names) > 1:
        write_stack(job.output("channels", frame), prepared.channels, prepared.voxel, sample.channel_names)
    job.note(frame, prepared.estimates, prepared.flags)
    del raw, prepared
job.finish()
