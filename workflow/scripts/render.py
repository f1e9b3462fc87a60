from harness import job

from cytoloom.adaptation.step import render_scenes
from cytoloom.io.looks import read_look, write_scenes

look = read_look(job.input("look"))
write_scenes(job.output("rendered"), render_scenes(look, job.settings("adapt")), look.step)
job.finish()
