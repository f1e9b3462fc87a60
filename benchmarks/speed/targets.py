"""The table of targets. Each part gives its rows."""

from functools import partial
from importlib import import_module

from benchmarks.speed import runs
from benchmarks.speed.inputs import made
from benchmarks.speed.timing import apart, command, figure

_PEER_FRAMES = 2
# Peak memory varies by this much between equal runs, as jobs overlap differently.
_SAME_MEMORY = 1.15


def row(work, size, usage, other, result, target, is_met):
    return {
        "Work": work,
        "Input": size,
        "Seconds": figure(usage.seconds),
        "Peak GiB": f"{usage.gib:.2f}",
        "Beside": other,
        "Result": result,
        "Target": target,
        "Verdict": "pass" if is_met else "miss",
    }


def _duel(name, *arguments):
    """Imported late, so that the process which watches the commands stays small."""
    result = getattr(import_module("benchmarks.speed.duels"), name)(*arguments)
    return result if isinstance(result, tuple) else list(result)


def duel(name, work, peer_name, target):
    for size, ours, peer, remark, is_accurate in apart(_duel, name):
        lead = peer.seconds / ours.seconds
        other, result = f"{peer_name}: {figure(peer.seconds)} s", f"{lead:.1f}x; {remark}".strip("; ")
        yield row(work, size, ours, other, result, f"{target}x", lead >= target and is_accurate)


def chain():
    runs.warm_up()
    usage = runs.cli({"kind": "biofilm", "inputs": [apart(made, "colony") / "raw"], "until": "refine"}).usage
    peer = 24 * apart(_duel, "peer_chain", _PEER_FRAMES).seconds
    lead = peer / usage.seconds
    other = f"The usual chain: {figure(peer)} s (24 times the quicker of {_PEER_FRAMES} frames)"
    yield row("`--until refine`", "24 frames of 64x256x256", usage, other, f"{lead:.1f}x", "10x", lead >= 10)


def stack():
    runs.warm_up()
    part, whole = (
        runs.cli({"kind": "biofilm", "inputs": [apart(made, name) / "raw"]})
        for name in ("sixteenth", "mosaic")
    )
    ratio = whole.usage.seconds / part.usage.seconds
    size, other = f"128x1024x1024, {whole.cells:,} cells", f"A sixteenth: {figure(part.usage.seconds)} s"
    is_met = ratio <= 20 and whole.usage.gib <= 4
    yield row(
        "To the report", size, whole.usage, other, f"{ratio:.1f} times the time", "4 GiB, 20 times", is_met
    )


def frames():
    runs.warm_up()
    config = {"kind": "biofilm", "inputs": [apart(made, "small_colony") / "raw"]}
    few, many = (runs.cli(config | {"frames": f"0:{count}"}).usage for count in (10, 100))
    time, memory = many.seconds / few.seconds, many.gib / few.gib
    other = f"10 frames: {figure(few.seconds)} s, {few.gib:.2f} GiB"
    result, target = f"{memory:.2f} times the memory, {time:.1f} times the time", "The same memory, 11 times"
    is_met = time <= 11 and memory <= _SAME_MEMORY
    yield row("To the report", "100 frames of 48x128x128", many, other, result, target, is_met)


def start():
    usage = min(command("cytoloom", "--help") for _ in range(5))
    yield row("`cytoloom --help`", "", usage, "", "", "0.3 s", usage.seconds <= 0.3)


PARTS = {
    "deconvolve": partial(duel, "deconvolve", "`deconvolve`", "scikit-image", 8),
    "chain": chain,
    "tissue": partial(duel, "tissue", "Tissue segmentation", "scikit-image", 3),
    "measure": partial(duel, "measure", "Measuring, the shared columns", "`regionprops_table`", 5),
    "tracking": partial(duel, "tracking", "`track`", "laptrack", 2),
    "stack": stack,
    "frames": frames,
    "help": start,
}
