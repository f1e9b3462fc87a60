from harness import job

from cytoloom.io.measurements import write_models
from cytoloom.io.meshes import write_ply
from cytoloom.io.stacks import read_stack
from cytoloom.reconstruction.step import reconstruct

for frame, cells in zip(job.frames, job.series("labels"), strict=True):
    image = None
    if job.reads("prepare"):
        image, _ = read_stack(job.input("deconvolved" if job.reads("deconvolve") else "prepared", frame))
    shapes = reconstruct(cells.labels, cells.voxel, job.settings("reconstruct"), image=image)
    write_ply(job.output("mesh", frame), shapes.cells)
    write_ply(job.output("hull", frame), shapes.hull)
    write_models(job.output("models", frame), shapes.models)
    job.note(frame, shapes.estimates, shapes.flags)
job.finish()
