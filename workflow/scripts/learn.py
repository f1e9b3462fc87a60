from harness import job

from cytoloom.adaptation.step import learn_look
from cytoloom.io.looks import write_look
from cytoloom.io.stacks import read_stack

stacks = map(read_stack, job.examples("deconvolved" if job.reads("deconvolve") else "prepared"))
look = learn_look(stacks, job.settings("adapt"), job.settings("segment"))
write_look(job.output("look"), look)
job.note(None, look.estimates, look.flags)
job.finish()
