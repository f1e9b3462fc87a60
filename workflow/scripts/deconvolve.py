from harness import job

from cytoloom.deconvolution.step import deconvolve_in_detail
from cytoloom.io.samples import read_psf
from cytoloom.io.stacks import read_stack, write_stack

psf = read_psf(job.sample)
for frame in job.frames:
    image, voxel = read_stack(job.input("prepared", frame))
    restored = deconvolve_in_detail(
        image,
        voxel,
        job.settings("deconvolve"),
        measured=psf,
        optics=job.sample.optics,
        skew=job.sample.skew,
        rotated=job.settings("prepare").rotate,
    )
    write_stack(job.output("deconvolved", frame), restored.image, voxel)
    job.note(frame, restored.estimates, restored.flags)
    del image, restored
job.finish()
