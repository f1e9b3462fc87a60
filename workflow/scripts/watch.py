from harness import job

from cytoloom.counting.watching import watch
from cytoloom.io.video import read_video
from cytoloom.io.watches import write_watch

clip = job.sample.clip
settings = job.settings("mosquito").model_copy(update={"window": clip.window})
watched = watch(read_video(clip.file, clip.frames), settings)
write_watch(job.output("watch"), watched)
job.note(None, watched.estimates, watched.flags)
job.finish()
