from harness import job

from cytoloom.io.parents import read_parents
from cytoloom.io.transforms import write_transforms
from cytoloom.registration.step import register, registration_flags

parents = {index: read_parents(frame.parents) for index, frame in enumerate(job.frames) if frame.parents}
transforms = register(job.series("refined"), job.settings("register"), parents=parents)
write_transforms(job.output("transforms"), transforms)
job.note(None, {}, registration_flags(transforms, [frame.number for frame in job.frames]))
job.finish()
