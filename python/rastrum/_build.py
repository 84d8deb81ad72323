"""Checks meshes, and puts them in the form from which the binding builds a model."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import MutableMapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _colormap, _core
from ._arrays import checked, linear_color, rgba8, rgba_floats
from ._errors import ArgumentError
from ._mesh import Mesh

_TRIANGLES, _LINES, _POINTS = range(3)
_ALPHA_MODES = ("opaque", "mask", "blend")  # rst_alpha_mode


class Texture:
    """An image's pixels, which models borrow and may share."""

    def __init__(self, name: str, values: ArrayLike) -> None:
        array = rgba8(name, values, None, None)
        height, width, _ = array.shape
        if not 1 <= min(width, height) <= max(width, height) <= _core.MAX_SIZE:
            raise ArgumentError(
                f"{name} is {width}x{height}, but each side must be from 1 to {_core.MAX_SIZE}"
            )
        self.opaque = np.shape(values)[2] == 3 or bool(array[..., 3].min() == 255)
        self.source = b""  # the array's bytes, once a second model has had it
        self.fields = array.tobytes(), height, width, self.opaque


class Layout(NamedTuple):
    """How a mesh's `count` vertices became a part's: `select(vertices, kept) - origin`."""

    mesh: int
    part: int
    count: int  # type: ignore[assignment]
    kept: NDArray[Any] | None
    origin: NDArray[np.float64]


def select(array: NDArray[Any], kept: NDArray[Any] | None) -> NDArray[Any]:
    """The rows with those indices; all rows for None. `take` is faster than indexing."""
    return array if kept is None else array.take(kept, axis=0)


class Prepared(NamedTuple):
    meshes: tuple[_core.MeshFields, ...]
    textures: tuple[Texture, ...]
    layouts: tuple[Layout, ...]
    origin: tuple[float, ...]

    def digest(self) -> bytes:
        """Equal for equal contents, as long as the textures are alive."""
        content = self.meshes, self.layouts, [*map(id, self.textures)]
        sha = hashlib.sha256()
        # With protocol 5, the arrays are hashed where they lie.
        sha.update(pickle.dumps(content, 5, buffer_callback=lambda array: sha.update(array.raw())))
        return sha.digest()


class _Textures:
    """Those of one model. An array is converted once, however many meshes have it."""

    def __init__(self, by_content: MutableMapping[object, Texture] | None) -> None:
        self.by_content = by_content
        self.all: list[Texture] = []
        self._by_identity: dict[int, tuple[ArrayLike, int]] = {}

    def index(self, name: str, values: ArrayLike) -> int:
        if id(values) not in self._by_identity:
            self._by_identity[id(values)] = values, len(self.all)
            self.all.append(self._convert(name, values))
        return self._by_identity[id(values)][1]

    def _convert(self, name: str, values: ArrayLike) -> Texture:
        if self.by_content is None:
            return Texture(name, values)
        array = np.ascontiguousarray(values)
        # The array may have changed since it was last seen. Comparing is faster than hashing.
        identity = id(values), array.shape, array.dtype.str
        texture = self.by_content.get(identity)
        if texture and texture.source and texture.source.startswith(array.data):
            return texture
        key = array.shape, array.dtype.str, hashlib.sha256(array.data).digest()
        if texture := self.by_content.get(key):
            texture.source = texture.source or array.tobytes()
        texture = self.by_content[key] = self.by_content[identity] = texture or Texture(name, array)
        return texture


def prepare(
    meshes: Sequence[Mesh], shared: MutableMapping[object, Texture] | None = None
) -> Prepared:
    """`shared` holds the textures of other models, by their content."""
    if not meshes:
        raise ArgumentError("a model needs at least one mesh")
    textures = _Textures(shared)
    parts = [_fields(mesh, index, textures) for index, mesh in enumerate(meshes)]
    fields, layouts = zip(*parts, strict=True)
    origin = layouts[0].origin
    if meshes[0].pose is not None:
        pose = np.asarray(meshes[0].pose, np.float64)
        origin = (pose[:3, :3] * origin).sum(axis=1) + pose[:3, 3]
    return Prepared(fields, tuple(textures.all), layouts, tuple(origin))


def _fields(mesh: Mesh, index: int, textures: _Textures) -> tuple[_core.MeshFields, Layout]:
    vertices = checked("vertices", mesh.vertices, None, None, 3)
    count = len(vertices)
    faces = None if mesh.faces is None else _indices(mesh.faces, count)
    topology = _POINTS if faces is None else _TRIANGLES if faces.shape[1] == 3 else _LINES
    normals = None if mesh.normals is None else checked("normals", mesh.normals, "f4", count, 3)
    uvs, maps = _uvs_and_maps(mesh, count, topology, textures)
    colors, by_face = _colors(mesh, count, faces, topology)

    kept: NDArray[Any] | None
    if by_face and faces is not None and colors is not None:
        colors, kept, faces = colors.repeat(faces.shape[1], axis=0), faces.flatten(), None
    else:
        kept, faces = _used_vertices(vertices, faces)
        colors = None if colors is None else select(colors, kept)
    normals, uvs = (None if array is None else select(array, kept) for array in (normals, uvs))
    positions, origin = _recentred(select(vertices, kept))
    matrix, translation = _split_pose(mesh.pose)
    fields = (
        *(mesh.name, topology, positions, faces, normals, uvs, colors, matrix),
        *(origin.tolist(), translation, _material(mesh, colors, maps, textures)),
    )
    return fields, Layout(index, 0, count, kept, origin)


def _uvs_and_maps(
    mesh: Mesh, count: int, topology: int, textures: _Textures
) -> tuple[NDArray[np.float32] | None, dict[str, tuple[int, bool]]]:
    """Each map is the index of its image, and whether that is a colour map's table."""
    images = {**(mesh.maps or {}), **({} if mesh.texture is None else {"base_color": mesh.texture})}
    if mesh.uv_origin not in ("top-left", "bottom-left"):
        raise ArgumentError(f"uv_origin is {mesh.uv_origin!r}, but must be top-left or bottom-left")
    if mesh.vertex_values is not None and topology == _TRIANGLES:
        if images:
            raise ArgumentError("vertex_values cannot be used with a texture")
        return _value_lookup(mesh, count, textures)
    if mesh.uvs is None:
        if images:
            raise ArgumentError("a texture needs uvs")
        return None, {}
    uvs = checked("uvs", mesh.uvs, np.float32, count, 2)
    if mesh.uv_origin == "bottom-left":
        uvs = np.stack([uvs[:, 0], 1 - np.asarray(mesh.uvs)[:, 1]], axis=1).astype(np.float32)
    return uvs, {
        key: (textures.index("texture" if key == "base_color" else f"the {key} map", image), False)
        for key, image in images.items()
    }


def _value_lookup(
    mesh: Mesh, count: int, textures: _Textures
) -> tuple[NDArray[np.float32], dict[str, tuple[int, bool]]]:
    """Values are interpolated and then looked up, so a triangle shows only the map's colours."""
    fractions = _vertex_fractions(mesh, count)
    table = np.stack([_colormap.table(mesh.colormap)] * 2)
    table[1] = _colormap.MISSING
    levels = np.nan_to_num(fractions.clip(-1e3, 1e3), nan=0.5) * (_colormap.LEVELS - 1)
    u = (levels + 0.5) / _colormap.LEVELS
    uvs = np.stack([u, np.where(np.isnan(fractions), 0.75, 0.25)], axis=1).astype(np.float32)
    return uvs, {"base_color": (textures.index("colormap", table), True)}


def _vertex_fractions(mesh: Mesh, count: int) -> NDArray[np.float64]:
    values: Any = mesh.vertex_values
    return _colormap.fractions(checked("vertex_values", values, "f8", count), mesh.value_range)


def _colors(
    mesh: Mesh, count: int, faces: NDArray[np.uint32] | None, topology: int
) -> tuple[NDArray[Any] | None, bool]:
    """sRGB bytes or linear floats, and whether they are the faces'."""
    keys = ("face_colors", "face_values", "vertex_colors", "vertex_values")
    given = [key for key in keys if getattr(mesh, key) is not None]
    if len(given) > 1:
        raise ArgumentError(f"{given[0]} cannot be used with {given[1]}")
    if not given or (given == ["vertex_values"] and topology == _TRIANGLES):
        return None, False
    (key,) = given
    by_face = key.startswith("face")
    if by_face and faces is None:
        raise ArgumentError(f"{key} needs faces")
    count = len(faces) if by_face and faces is not None else count
    if key.endswith("values"):
        values = checked(key, getattr(mesh, key), np.float64, count)
        return _colormap.apply_colormap(values, mesh.colormap, mesh.value_range), by_face
    if mesh.linear_colors:
        return rgba_floats(key, getattr(mesh, key), count), by_face
    return rgba8(key, getattr(mesh, key), count), by_face


def _material(
    mesh: Mesh, colors: NDArray[Any] | None, maps: dict[str, tuple[int, bool]], textures: _Textures
) -> _core.MaterialFields:
    factors: dict[str, Any] = dict(mesh.material or {})
    if mesh.color is not None:
        factors["base_color"] = linear_color("color", mesh.color, mesh.linear_colors)
    for key in "metallic", "roughness":
        if getattr(mesh, key) is not None:
            factors[key] = getattr(mesh, key)
    opaque = "base_color" not in factors or bool(np.all(np.ravel(factors["base_color"])[3:] >= 1))
    opaque &= "base_color" not in maps or textures.all[maps["base_color"][0]].opaque
    if colors is not None and colors.size:
        opaque &= bool(colors[:, 3].min() == (255 if colors.dtype == np.uint8 else 1))
    mode = mesh.alpha_mode or ("opaque" if opaque else "blend")
    if mode not in _ALPHA_MODES:
        raise ArgumentError(f"alpha_mode is {mode!r}, but must be opaque, mask or blend")
    colored = colors is not None or "base_color" in maps
    return colored, factors, maps, _ALPHA_MODES.index(mode), mesh.unlit, mesh.double_sided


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
) -> tuple[NDArray[Any] | None, NDArray[np.uint32] | None]:
    """The vertices that are drawn, and the faces renumbered. Others would move a fitted camera."""
    if faces is None:
        finite = np.isfinite(vertices)
        return None if finite.all() else np.flatnonzero(finite.all(axis=1)), None
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    if used.all():
        return None, faces
    return np.flatnonzero(used), (np.cumsum(used) - 1).astype(np.uint32).take(faces)


def _recentred(vertices: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Single-precision positions, and the point that they are relative to."""
    # A sample is enough: if the whole lies far out for its size, so does every part of it.
    sample = vertices[:: len(vertices) // 4096 + 1].T.astype(np.float64, order="C")
    if not (finite := np.isfinite(sample)).all():
        sample = sample[:, finite.all(axis=0)]
    if sample.size and (far := _core.far_origin(sample.min(axis=1), sample.max(axis=1))):
        origin = np.array(far)
        return (vertices - origin).astype(np.float32), origin
    return vertices.astype(np.float32, copy=False), np.zeros(3)


def _split_pose(pose: ArrayLike | None) -> tuple[NDArray[np.float32] | None, list[float]]:
    """The linear part as an rst_mat4, and the translation in double precision."""
    if pose is None:
        return None, [0.0, 0.0, 0.0]
    matrix = checked("pose", pose, np.float64, 4, 4)
    x, y, z, w = matrix[3].tolist()
    if not np.isfinite(matrix).all() or max(abs(x), abs(y), abs(z)) > 1e-6 or abs(w - 1) > 1.1e-5:
        raise ArgumentError("a pose must be finite, and its last row must be 0, 0, 0, 1")
    linear = np.eye(4, dtype=np.float32)
    linear[:3, :3] = matrix[:3, :3].T
    return linear, matrix[:3, 3].tolist()
