from harness import job

from cytoloom.io.confidence import read_confidence
from cytoloom.io.measurements import read_models, write_measurements
from cytoloom.io.meshes import read_ply
from cytoloom.io.stacks import read_channels, read_stack
from cytoloom.measurement.step import measure

names = job.sample.channel_names
for frame, cells in zip(job.frames, job.series("labels"), strict=True):
    channels = None
    if job.reads("prepare") and len(names) > 1:
        channels, _ = read_channels(job.input("channels", frame))
    elif job.reads("prepare"):
        channels = {names[0]: read_stack(job.input("prepared", frame))[0]}
    measured = measure(
        cells.labels,
        cells.voxel,
        job.settings("measure"),
        models=read_models(job.input("models", frame)),
        hull=read_ply(job.input("hull", frame)),
        channels=channels,
        strains=[names[number] for number in job.sample.chosen] if channels else (),
        confidence=read_confidence(job.input("confidence", frame)),
    )
    write_measurements(job.output("measurements", frame), measured)
    job.note(frame, measured.estimates, measured.flags)
job.finish()
