from harness import job

from cytoloom.assay.overlay import annotated
from cytoloom.counting.landings import find_landings
from cytoloom.io.video import probe
from cytoloom.io.video_writer import write_video
from cytoloom.io.watches import read_watch

clip, watched = job.sample.clip, read_watch(job.input("watch"))
video, found = probe(clip.file), find_landings(watched, job.settings("mosquito"))
pictures = annotated(video.pictures(clip.frames), watched, found, clip.start)
write_video(job.output("annotated.mp4"), pictures, video.rate)
job.finish()
