"""Simple solids around the origin, with normals and uvs. Further keywords are those of `Mesh`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import direction
from ._errors import ArgumentError
from ._mesh import Mesh

_CORNERS = np.array([(-1, 1), (-1, -1), (1, -1), (1, 1)])  # counter-clockwise from the top left
_CORNER_UVS = _CORNERS * (0.5, -0.5) + 0.5
_HALVES = np.array([(0, 1, 2), (0, 2, 3)])

# Each side's right, up and outward direction.
_X, _Y, _Z = np.eye(3)
_SIDES = np.array(
    [(-_Z, _Y, _X), (_Z, _Y, -_X), (_X, -_Z, _Y), (_X, _Z, -_Y), (_X, _Y, _Z), (-_X, _Y, -_Z)]
)


def box(size: ArrayLike = 1.0, **mesh: Any) -> Mesh:
    """`size` is the length of all edges, or of those along x, y and z."""
    normals = _SIDES[:, 2].repeat(4, axis=0)
    vertices = (_CORNERS[None, :, :, None] * _SIDES[:, None, :2]).sum(axis=2).reshape(-1, 3)
    faces = (_HALVES + 4 * np.arange(6)[:, None, None]).reshape(-1, 3)
    half = _lengths("size", size, 3) / 2
    return _mesh((vertices + normals) * half, faces, normals, np.tile(_CORNER_UVS, (6, 1)), mesh)


def plane(size: ArrayLike = 1.0, *, up: str = "+Y", **mesh: Any) -> Mesh:
    """A rectangle that faces `up`. `size` is one length, or two: for +Z, along x and y."""
    right, ahead, normal = _side(up)
    x, y = (_CORNERS * _lengths("size", size, 2) / 2).T[..., None]
    return _mesh(x * right + y * ahead, _HALVES.copy(), np.tile(normal, (4, 1)), _CORNER_UVS, mesh)


def sphere(radius: float = 0.5, *, segments: int = 48, up: str = "+Y", **mesh: Any) -> Mesh:
    """`segments` go around the axis `up`. Its uvs suit an equirectangular picture."""
    return capsule(radius, 0, segments=segments, up=up, **mesh)


def capsule(
    radius: float = 0.25, height: float = 0.5, *, segments: int = 48, up: str = "+Y", **mesh: Any
) -> Mesh:
    """Along the axis `up`. `height` is the distance between the centres of its two caps."""
    _lengths("radius", radius, 1)
    if height != 0:
        _lengths("height", height, 1)
    steps = max(_checked_segments(segments) // 4, 1)
    cos, sin = _arc(math.pi / 2, steps)
    cos[-1] = 0
    top = np.stack([radius * sin, height / 2 + radius * cos, sin, cos], axis=1)
    bottom = (top * (1, -1, 1, -1))[::-1]
    along = np.arange(steps + 1) / steps * (math.pi / 2 * radius)
    v = np.concatenate([along, along + along[-1] + height])
    kept = np.arange(2 * steps + 2) != (steps if height == 0 else -1)
    return _lathe(np.vstack([top, bottom])[kept], (v / v[-1])[kept], segments, up, mesh)


def cylinder(
    radius: float = 0.5, height: float = 1.0, *, segments: int = 48, up: str = "+Y", **mesh: Any
) -> Mesh:
    """Along the axis `up`, and closed at both ends."""
    r, y = _lengths("radius", radius, 1)[0], _lengths("height", height, 1)[0] / 2
    top = np.array([(0, y, 0, 1), (r, y, 0, 1), (r, y, 1, 0)])
    profile = np.vstack([top, (top * (1, -1, 1, -1))[::-1]])
    v = np.array([0, 0, 0, 1, 1, 1.0])
    return _lathe(profile, v, _checked_segments(segments), up, mesh)


def _lengths(name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    lengths = np.asarray(values, np.float64)
    if lengths.shape not in ((), (count,)) or not (np.isfinite(lengths) & (lengths > 0)).all():
        several = f", or {count} of them" if count > 1 else ""
        raise ArgumentError(f"{name} is {values!r}, but must be a length above 0{several}")
    return np.broadcast_to(lengths, count)


def _checked_segments(segments: int) -> int:
    if not 3 <= segments <= 4096:
        raise ArgumentError(f"segments is {segments}, but must be from 3 to 4096")
    return segments


def _side(up: str) -> NDArray[np.float64]:
    matches = _SIDES[(_SIDES[:, 2] == direction("up", up)).all(axis=1)]
    if not len(matches):
        raise ArgumentError(f"up is {up!r}, but must be an axis, like '+Z' or '-Y'")
    side: NDArray[np.float64] = matches[0]
    return side


def _arc(radians: float, steps: int) -> NDArray[np.float64]:
    return np.array([_core.cos_sin(radians * i / steps) for i in range(steps + 1)]).T


def _lathe(
    profile: NDArray[Any], v: NDArray[Any], segments: int, up: str, mesh: dict[str, Any]
) -> Mesh:
    """Turns a profile about the axis. Its rows go down: radius, height and normal (out, up)."""
    right, ahead, axis = _side(up)
    cos, sin = _arc(2 * math.pi, segments)[..., None]
    cos[-1], sin[-1] = 1, 0
    outward = cos * ahead - sin * right  # the seam is at the back
    radius, height, across, along = profile.T[..., None, None]
    vertices, normals = radius * outward + height * axis, across * outward + along * axis
    uvs = np.stack(np.meshgrid(np.arange(segments + 1) / segments, v), axis=2)

    corner = np.arange(vertices.size // 3).reshape(vertices.shape[:2])
    quads = np.stack([corner[:-1, :-1], corner[1:, :-1], corner[1:, 1:], corner[:-1, 1:]], axis=2)
    has_height = (profile[:-1, :2] != profile[1:, :2]).any(axis=1)
    lower = quads[has_height & (profile[1:, 0] > 0)][..., _HALVES[0]]
    upper = quads[has_height & (profile[:-1, 0] > 0)][..., _HALVES[1]]
    faces = np.vstack([lower.reshape(-1, 3), upper.reshape(-1, 3)])
    return _mesh(vertices.reshape(-1, 3), faces, normals.reshape(-1, 3), uvs.reshape(-1, 2), mesh)


def _mesh(
    vertices: ArrayLike, faces: ArrayLike, normals: ArrayLike, uvs: ArrayLike, mesh: dict[str, Any]
) -> Mesh:
    keywords: dict[str, Any] = {"normals": normals, "uvs": np.array(uvs), **mesh}
    return Mesh(vertices, faces, **keywords)
