"""Geometry from arrays."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Color, checked, one_color, rgba8
from ._errors import ArgumentError

_TRIANGLES, _LINES, _POINTS = range(3)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, lines or points with one material. Pass one, or a list, to `load` or `render`.

    Colours are sRGB, with or without alpha: integers to 255, or floats to 1. `color`, the colours
    of vertices or faces, and the texture multiply. Both sides of a triangle are drawn. What is
    not given is as for an STL file: a light grey, half rough non-metal.
    """

    vertices: ArrayLike
    """(n, 3)"""
    faces: ArrayLike | None = None
    """(m, 3) for triangles, (m, 2) for lines, or None for points."""
    _: KW_ONLY
    normals: ArrayLike | None = None
    """(n, 3). Without them, gentle bends are smoothed and edges stay sharp."""
    color: Color | None = None
    vertex_colors: ArrayLike | None = None
    face_colors: ArrayLike | None = None
    texture: ArrayLike | None = None
    """(height, width, 3 or 4), top row first."""
    uvs: ArrayLike | None = None
    """(n, 2); (0, 0) is the texture's top left corner."""
    metallic: float | None = None
    roughness: float | None = None
    unlit: bool = False
    pose: ArrayLike | None = None
    """4x4, from the mesh's coordinates to the model's: `pose[:3, 3]` is the translation."""
    name: str = ""


def build(name: bytes, meshes: Sequence[Mesh], threads: int) -> _core.Model:
    fields = tuple(_fields(mesh) for mesh in meshes)
    if not fields:
        raise ArgumentError("a model needs at least one mesh")
    *_, origin, translation = fields[0]
    if meshes[0].pose is not None:
        origin = (np.asarray(meshes[0].pose)[:3, :3] * origin).sum(axis=1) + translation
    return _core.build(name, fields, origin, threads)


def _fields(mesh: Mesh) -> "_core.MeshFields":
    vertices = checked("vertices", mesh.vertices, None, None, 3)
    count = len(vertices)
    faces = None if mesh.faces is None else _indices(mesh.faces, count)
    normals = None if mesh.normals is None else checked("normals", mesh.normals, "f4", count, 3)
    uvs = None if mesh.uvs is None else checked("uvs", mesh.uvs, "f4", count, 2)
    texture = None if mesh.texture is None else rgba8("texture", mesh.texture, None, None)
    colors = None
    if texture is not None and uvs is None:
        raise ArgumentError("a texture needs uvs")
    if mesh.vertex_colors is not None:
        colors = rgba8("vertex_colors", mesh.vertex_colors, count)
    topology = _POINTS if faces is None else _TRIANGLES if faces.shape[1] == 3 else _LINES

    if mesh.face_colors is None:
        kept, faces = _used_vertices(vertices, faces)
        colors = None if colors is None else colors[kept]
    elif faces is not None and colors is None:
        colors = rgba8("face_colors", mesh.face_colors, len(faces)).repeat(faces.shape[1], axis=0)
        kept, faces = faces.ravel(), None
    else:
        raise ArgumentError("face_colors needs faces, and leaves no room for vertex_colors")
    vertices = vertices[kept]
    normals, uvs = (None if array is None else array[kept] for array in (normals, uvs))

    colored = [array for array in (colors, texture) if array is not None and array.size]
    color = None if mesh.color is None else tuple(one_color("color", mesh.color))
    blend = bool(color and color[3] < 255) or any(array[..., 3].min() < 255 for array in colored)
    positions, origin = _recentred(vertices)
    matrix, translation = _split_pose(mesh.pose)
    return (
        *(mesh.name, topology, positions, faces, normals, uvs, colors, texture, matrix),
        (0, 0) if texture is None else texture.shape[:2],
        *(color, mesh.metallic, mesh.roughness, blend, mesh.unlit),
        *(tuple(origin), tuple(translation)),
    )


def _indices(faces: ArrayLike, vertex_count: int) -> NDArray[np.uint32]:
    array = np.asarray(faces)
    array = checked("faces", array, None, None, 2 if array.shape[-1:] == (2,) else 3)
    if array.size and array.dtype.kind not in "iu":
        raise ArgumentError(f"faces must hold integers, not {array.dtype}")
    for index in (array.min(), array.max()) if array.size else ():
        if not 0 <= index < vertex_count:
            raise ArgumentError(f"faces holds {index}, but there are {vertex_count} vertices")
    return array.astype(np.uint32, copy=False)


def _used_vertices(
    vertices: NDArray[Any], faces: NDArray[np.uint32] | None
) -> tuple[NDArray[Any] | slice, NDArray[np.uint32] | None]:
    """The vertices that are drawn, and the faces in their terms. Others would sway the camera."""
    if faces is None:
        finite = np.isfinite(vertices)
        return slice(None) if finite.all() else finite.all(axis=1), None
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    if used.all():
        return slice(None), faces
    return used, (np.cumsum(used) - 1).astype(np.uint32)[faces]


def _recentred(vertices: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Single-precision positions, and the point that they are relative to."""
    sample = vertices[:: len(vertices) // 4096 + 1].astype(np.float64)
    sample = sample[np.isfinite(sample).all(axis=1)]
    if len(sample) and (far := _core.far_origin(sample.min(axis=0), sample.max(axis=0))):
        origin = np.array(far)
        return (vertices - origin).astype(np.float32), origin
    return vertices.astype(np.float32, copy=False), np.zeros(3)


def _split_pose(pose: ArrayLike | None) -> tuple[NDArray[np.float32] | None, NDArray[np.float64]]:
    """The linear part as an rst_mat4, and the translation in double precision."""
    if pose is None:
        return None, np.zeros(3)
    matrix = checked("pose", pose, np.float64, 4, 4)
    if not (np.isfinite(matrix).all() and np.allclose(matrix[3], (0, 0, 0, 1), atol=1e-6)):
        raise ArgumentError("a pose must be finite, and its last row must be 0, 0, 0, 1")
    linear = np.eye(4, dtype=np.float32)
    linear[:3, :3] = matrix[:3, :3].T
    return linear, matrix[:3, 3]
