"""Unique names for samples, and safe names for their folders."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from cytoloom.io.images import stem

# File systems allow 255 bytes, and logs add to the name.
_LONGEST_BYTES = 150


def input_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Each input's stem. Inputs that share one are told apart by their folder, or else by a number."""
    inputs = list(dict.fromkeys(paths))
    stems = [stem(path) for path in inputs]
    repeats = Counter(map(_folded, stems))
    places = Counter((path.parent, _folded(name)) for path, name in zip(inputs, stems, strict=True))
    names = (
        f"{path.parent.name}_{name}" if repeats[_folded(name)] > places[path.parent, _folded(name)] else name
        for path, name in zip(inputs, stems, strict=True)
    )
    taken: set[str] = set()
    return {path: unique(name, taken) for path, name in zip(inputs, names, strict=True)}


def unique(name: str, taken: set[str]) -> str:
    """`name`, numbered if need be, which then joins `taken`. macOS and Windows do not tell case apart."""
    candidate, number = name, 1
    while _folded(candidate) in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(_folded(candidate))
    return candidate


def folder_name(name: str) -> str:
    safe = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in " _-.,+=@()" else "_"
        for letter in name
    )
    safe = safe.encode()[:_LONGEST_BYTES].decode(errors="ignore").strip(" .")
    return f"_{safe}" if not safe or safe.startswith("-") else safe


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
