"""The name of every file that the jobs write."""

from pathlib import PurePosixPath

# {} stands for a frame, such as t0007.
FILES = {
    "prepared": "prepared/{}.ome.tif",
    "deconvolved": "deconvolved/{}.ome.tif",
    "labels": "labels/{}.ome.tif",
    "aligned_image": "aligned/image/{}.ome.tif",
    "aligned_labels": "aligned/labels/{}.ome.tif",
    "mesh": "meshes/{}.ply",
    "hull": "meshes/{}_hull.ply",
    "transforms": "transforms.json",
    "ctc": "tracks/ctc",
    "geff": "tracks/lineage.geff",
    "parents": "tracks/parents_{}.csv",
    "figures": "figures",
    "preview": ".preview.json",
    "channels": "intermediate/channels/{}.ome.tif",
    "segmented": "intermediate/segmented/{}.ome.tif",
    "segmented_confidence": "intermediate/segmented/{}_confidence.npy",
    "evidence": "intermediate/evidence/{}.ome.tif",
    "refined": "intermediate/refined/{}.ome.tif",
    "refined_confidence": "intermediate/refined/{}_confidence.npy",
    "lineage": "intermediate/lineage/{}.csv",
    "confidence": "intermediate/confidence/{}.npy",
    "models": "intermediate/models/{}.npz",
    "measurements": "intermediate/measurements/{}.npz",
    "watch": "intermediate/watch.npz",
    "look": "adaptation/look.safetensors",
    "rendered": "adaptation/rendered",
    "model": "adaptation/model.safetensors",
}

STACK_TABLES = ("cells", "frames", "tracks")
VIDEO_TABLES = ("counts", "means", "landings", "summary", "repellency")

# Deleting these loses no result. They are made again only when a step that reads them has to run.
_INTERMEDIATE = ("prepared", "deconvolved", "intermediate")
_BULKY = ("prepared/", "deconvolved/", "intermediate/channels/", "intermediate/evidence/")


def file_name(kind: str, frame: int | None = None) -> str:
    """The path of one of `FILES` in a sample's folder. A name with a suffix, like cells.csv, is itself."""
    if "." in kind:
        return kind
    return FILES[kind] if frame is None else FILES[kind].format(f"t{frame:04d}")


def is_shared(kind: str) -> bool:
    """Whether there is one such file for the experiment, which each sample's jobs may read."""
    return file_name(kind).startswith("adaptation/")


def is_intermediate(name: str) -> bool:
    return PurePosixPath(name).parts[0] in _INTERMEDIATE


def is_bulky(name: str) -> bool:
    return name.startswith(_BULKY)


def is_labels(name: str) -> bool:
    """Users may be tempted to correct these in place."""
    return name.startswith("labels/")
