from harness import job

from cytoloom.io.stacks import read_stack, write_stack
from cytoloom.io.transforms import read_transforms
from cytoloom.registration.alignment import alignment

series = job.series("labels")
grid = alignment(series, read_transforms(job.input("transforms")))
for index, (frame, cells) in enumerate(zip(job.frames, series, strict=True)):
    labels = grid.resample(index, cells.labels, cells.voxel, labels=True)
    write_stack(job.output("aligned_labels", frame), labels, grid.voxel)
    if job.reads("prepare"):
        image = grid.resample(index, read_stack(job.input("prepared", frame))[0], cells.voxel)
        write_stack(job.output("aligned_image", frame), image, grid.voxel)
job.finish()
