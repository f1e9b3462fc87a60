"""Meshes as binary PLY files, which ParaView, Blender and MeshLab open."""

from pathlib import Path

import numpy as np

from cytoloom.reconstruction.mesh import Mesh

_VERTEX = np.dtype([("xyz", "<f4", 3), ("colour", "u1", 3), ("label", "<u4"), ("uv", "<f4", 2)])
_FACE = np.dtype([("corners", "u1"), ("vertices", "<i4", 3)])
_HEADER = """ply
format binary_little_endian 1.0
comment cytoloom mesh, format 1, in micrometres
element vertex {}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property uint label
property float u
property float v
element face {}
property list uchar int vertex_indices
end_header
"""


def write_ply(path: str | Path, mesh: Mesh) -> None:
    """Each vertex carries its label, and a colour made from it for viewers that show only colours."""
    vertices = np.zeros(len(mesh.vertices), _VERTEX)
    vertices["xyz"], vertices["label"] = mesh.vertices[:, ::-1], mesh.label
    vertices["colour"] = 64 + vertices["label"][:, None] * np.array([73, 119, 151], np.uint32) % 191
    # ParaView reads no custom properties, but shows texture coordinates.
    vertices["uv"][:, 0] = mesh.label
    faces = np.empty(len(mesh.faces), _FACE)
    # Going from z, y, x to x, y, z is a reflection, so the winding turns too.
    faces["corners"], faces["vertices"] = 3, mesh.faces[:, ::-1]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as file:
        file.write(_HEADER.format(len(vertices), len(faces)).encode())
        file.write(vertices.data)
        file.write(faces.data)


def read_ply(path: str | Path) -> Mesh:
    """Read a file that `write_ply` wrote."""
    with Path(path).open("rb") as file:
        header = [file.readline() for _ in _HEADER.splitlines()]
        vertex_count, face_count = (int(line.split()[2]) for line in header if line.startswith(b"element"))
        vertices, faces = np.fromfile(file, _VERTEX, vertex_count), np.fromfile(file, _FACE, face_count)
    return Mesh(vertices["xyz"][:, ::-1], faces["vertices"][:, ::-1], vertices["label"])
