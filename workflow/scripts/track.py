from harness import job

from cytoloom.io.confidence import read_confidence, write_confidence
from cytoloom.io.parents import read_parents
from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.io.tables import write_table
from cytoloom.io.transforms import read_transforms
from cytoloom.tracking.mended_confidence import confidence_of_unchanged
from cytoloom.tracking.step import follow

frames = job.frames
parents = {index: read_parents(frame.parents) for index, frame in enumerate(frames) if frame.parents}
final = {index for index, frame in enumerate(frames) if frame.corrected or job.settings("start") == "labels"}
transforms = read_transforms(job.input("transforms"))
series, settings = job.series("refined"), job.settings("track")
for tracked in follow(
    series, transforms, settings, parents=parents, final=final, first_number=frames[0].number
):
    frame = frames[tracked.index]
    confidence = read_confidence(job.input("refined_confidence", frame))
    if tracked.mended:
        refined, voxel = read_stack(job.input("refined", frame))
        write_stack(job.output("labels", frame), tracked.frame.labels, voxel)
        confidence = confidence_of_unchanged(confidence, refined, tracked.frame.labels)
    else:
        job.input("refined", frame).copy(job.output("labels", frame))
    write_confidence(job.output("confidence", frame), confidence)
    write_table(job.output("lineage", frame), tracked.table.assign(frame=frame.number))
    job.note(frame, tracked.estimates, tracked.flags)
job.finish()
