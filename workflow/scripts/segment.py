from harness import job

from cytoloom.io.confidence import write_confidence
from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.segmentation.step import segment_in_detail

settings = job.settings("segment")
if job.reads("tune"):
    settings = settings.model_copy(update={"weights": job.input("model")})
for frame in job.frames:
    image, voxel = read_stack(job.input("deconvolved" if job.reads("deconvolve") else "prepared", frame))
    found = segment_in_detail(image, voxel, settings)
    write_stack(job.output("segmented", frame), found.labels, voxel)
    write_confidence(job.output("segmented_confidence", frame), found.confidence)
    if found.evidence is not None:
        write_stack(job.output("evidence", frame), found.evidence, voxel)
    job.note(frame, found.estimates, found.flags)
    del image, found
job.finish()
