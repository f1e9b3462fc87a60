from harness import job

for frame in job.frames:
    job.input("refined" if job.reads("refine") else "segmented", frame).copy(job.output("labels", frame))
job.finish()
