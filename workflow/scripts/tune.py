from harness import job

from cytoloom.adaptation.step import tune_model
from cytoloom.io.looks import read_scenes
from cytoloom.segmentation.unet.model import read_model, write_model

settings = job.settings("adapt")
model = tune_model(read_scenes(job.input("rendered")), settings, read_model(job.settings("segment").weights))
write_model(job.output("model"), model, settings.model_dump_json())
job.finish()
