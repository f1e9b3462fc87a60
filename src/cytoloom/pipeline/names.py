"""The choices that the command line and the config share. Importing this costs `--help` nothing."""

from typing import Literal

Kind = Literal["biofilm", "tissue", "mosquito"]
Start = Literal["raw", "deconvolved", "mask", "labels"]
Step = Literal[
    "prepare",
    "deconvolve",
    "adapt",
    "segment",
    "refine",
    "register",
    "track",
    "reconstruct",
    "measure",
    "report",
]
