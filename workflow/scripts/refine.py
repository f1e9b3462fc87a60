from harness import job

from cytoloom.io.confidence import read_confidence, write_confidence
from cytoloom.io.samples import read_corrected, read_labels
from cytoloom.io.stacks import read_stack, write_stack

start = job.settings("start")
for frame in job.frames:
    if job.reads("segment"):
        labels, voxel = read_stack(job.input("segmented", frame))
        confidence = read_confidence(job.input("segmented_confidence", frame))
    else:
        labels, voxel, confidence = read_labels(frame, job.sample), frame.voxel, None
    if start == "mask":
        write_stack(job.output("segmented", frame), labels, voxel)

    if frame.corrected:
        labels, confidence = read_corrected(frame, labels.shape), None
    elif start != "labels":
        from cytoloom.refinement.step import refine_in_detail

        image = read_stack(job.input("prepared", frame))[0] if job.reads("prepare") else None
        refined = refine_in_detail(labels, voxel, job.settings("refine"), image=image, confidence=confidence)
        labels, confidence = refined.labels, refined.confidence
        job.note(frame, refined.estimates, refined.flags)
        del image, refined
    write_stack(job.output("refined", frame), labels, voxel)
    write_confidence(job.output("refined_confidence", frame), confidence)
job.finish()
