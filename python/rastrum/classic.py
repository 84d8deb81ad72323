"""The camera math and pickers of World of Warcraft 1.12, exact to the bit and with their quirks.

Each function is the `rst_classic_` one of the same name, in <rastrum/classic_camera.h> and
<rastrum/classic_pick.h>. Values are float32. A matrix is 4x4 and multiplies column vectors, as
everywhere in this package, so `matrix.T` has the order of the original's memory.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import checked
from ._classic_arrays import integers
from ._errors import ArgumentError

_c = _core.classic

Floats = NDArray[np.float32]
Topology = Literal["list", "strip", "fan"]

_TOPOLOGIES = ("list", "strip", "fan")
_SKINNED_VERTEX = np.dtype([("position", "f4", 3), ("bones", "u2", 4), ("weights", "u1", 4)])


class Hit(NamedTuple):
    distance: float
    face: int


def _floats(name: str, values: ArrayLike, *shape: int | None) -> Floats:
    return np.require(checked(name, values, np.float32, *shape), requirements="A")


def _matrix(name: str, values: ArrayLike) -> Floats:
    return _floats(name, values, 4, 4).T


def _joined(*arrays: ArrayLike) -> Floats:
    return np.concatenate([np.ravel(np.asarray(array, np.float32)) for array in arrays])


def _array(data: bytearray, *shape: int) -> Floats:
    return np.frombuffer(data, np.float32).reshape(shape)


def _camera(view: ArrayLike, projection: ArrayLike) -> Floats:
    return _joined(_matrix("view", view), _matrix("projection", projection))


def _flat_map(matrix: ArrayLike, viewport: ArrayLike, window: ArrayLike) -> Floats:
    return _joined(
        _matrix("matrix", matrix), _floats("viewport", viewport, 4), _floats("window", window, 4)
    )


def _ray(origin: ArrayLike, direction: ArrayLike) -> Floats:
    return _joined(_floats("origin", origin, 3), _floats("direction", direction, 3))


def perspective(fov: float, aspect: float, near: float, far: float) -> Floats:
    """`fov` is in radians, and the vertical angle is fov / sqrt(aspect**2 + 1)."""
    return _array(_c.perspective(_joined(fov, aspect, near, far)), 4, 4).T


def orthographic(
    left: float, right: float, bottom: float, top: float, near: float, far: float
) -> Floats:
    return _array(_c.orthographic(_joined(left, right, bottom, top, near, far)), 4, 4).T


def look_at(
    eye: ArrayLike, target: ArrayLike, up: ArrayLike, *, left_handed: bool = False
) -> Floats:
    points = _joined(_floats("eye", eye, 3), _floats("target", target, 3), _floats("up", up, 3))
    return _array(_c.look_at(points, left_handed), 4, 4).T


def concat(first: ArrayLike, second: ArrayLike) -> Floats:
    """`second @ first`, rounded as the original does."""
    return _array(_c.concat(_joined(_matrix("first", first), _matrix("second", second))), 4, 4).T


def frustum_corners(view: ArrayLike, projection: ArrayLike) -> Floats:
    """(8, 3): bottom left, top left, top right and bottom right, near and then far."""
    return _array(_c.frustum_corners(_camera(view, projection)), 8, 3)


def frustum_bounds(view: ArrayLike, projection: ArrayLike) -> Floats:
    """(2, 3): the least and the greatest coordinates."""
    return _array(_c.frustum_bounds(_camera(view, projection)), 2, 3)


def frustum_planes(clip: ArrayLike) -> Floats:
    """(6, 4), from `concat(view, projection)`."""
    return _array(_c.frustum_planes(_joined(_matrix("clip", clip))), 6, 4)


def frustum_contains(planes: ArrayLike, points: ArrayLike, margin: float = 0) -> NDArray[np.bool_]:
    inside = _c.frustum_contains(
        _floats("planes", planes, 6, 4), margin, _floats("points", points, None, 3)
    )
    return np.frombuffer(inside, np.bool_)


def clip_codes(clip: ArrayLike, points: ArrayLike) -> NDArray[np.uint8]:
    """For each point, bit i is set if it is outside plane i."""
    codes = _c.clip_codes(_joined(_matrix("clip", clip)), _floats("points", points, None, 3))
    return np.frombuffer(codes, np.uint8)


def world_to_window(
    points: ArrayLike,
    view: ArrayLike,
    projection: ArrayLike,
    window: ArrayLike,
    depths: tuple[float, float] = (0, 1),
) -> Floats | None:
    """`window` is (top, left, bottom, right). None if any point lies in the plane of the eye."""
    out = _floats("points", points, None, 3).copy()
    world_map = _joined(
        _camera(view, projection), _floats("window", window, 4), _floats("depths", depths, 2)
    )
    return out if _c.world_to_window(world_map, out) else None


def flat_to_window(
    points: ArrayLike, matrix: ArrayLike, viewport: ArrayLike, window: ArrayLike
) -> Floats:
    """`viewport` is (x0, x1, y0, y1), in fractions of the window."""
    out = _floats("points", points, None, 3).copy()
    _c.flat_to_window(_flat_map(matrix, viewport, window), out)
    return out


def quantize(values: ArrayLike) -> Floats:
    """For each x, the whole number n with n - 31/32 <= x < n + 1/32."""
    out = np.array(values, np.float32, order="C")
    _c.quantize(out)
    return out


def decal_uv(
    uv: ArrayLike,
    corners: ArrayLike,
    texture_size: tuple[int, int],
    matrix: ArrayLike,
    viewport: ArrayLike,
    window: ArrayLike,
) -> Floats | None:
    """A quad's (4, 2) uvs, snapped to pixel centres. None if it is under a pixel or a texel."""
    snapped = _c.decal_uv(
        _flat_map(matrix, viewport, window),
        _floats("corners", corners, 4, 3),
        integers("texture_size", texture_size, np.uint32, 2).tolist(),
        _floats("uv", uv, 4, 2),
    )
    return None if snapped is None else _array(snapped, 4, 2)


def resample(image: ArrayLike, size: tuple[int, int]) -> NDArray[Any]:
    """Rescales a 2D array of 2-byte or 4-byte elements to (width, height)."""
    source = checked("image", image, None, None, None)
    if source.itemsize not in (2, 4):
        raise ArgumentError(f"image must have elements of 2 or 4 bytes, not {source.dtype}")
    out = np.empty(integers("size", size, np.uint32, 2)[::-1], source.dtype)
    _c.resample(source.itemsize, source, source.shape, out, out.shape)
    return out


def ray_sphere(
    origin: ArrayLike, direction: ArrayLike, center: ArrayLike, radius: float
) -> float | None:
    """The distance of the closest approach to the centre, or None for a miss."""
    hit = _c.ray_sphere(_ray(origin, direction), _floats("center", center, 3), radius)
    return None if hit is None else float(hit[0])


def ray_triangle(origin: ArrayLike, direction: ArrayLike, triangle: ArrayLike) -> float | None:
    """The distance, which may be negative, or None for a miss."""
    hit = _c.ray_triangle(_ray(origin, direction), _floats("triangle", triangle, 3, 3))
    return None if hit is None else float(hit[0])


def _pick(
    ray: Floats, vertices: NDArray[Any], indices: ArrayLike, topology: str, bones: Floats | None
) -> Hit | None:
    if topology not in _TOPOLOGIES:
        raise ArgumentError(f"topology must be 'list', 'strip' or 'fan', not {topology!r}")
    flat = integers("indices", np.ravel(indices), np.uint16, None)
    hit = _c.pick(ray, vertices, flat, _TOPOLOGIES.index(topology), bones)
    return None if hit is None else Hit(*hit)


def pick(
    origin: ArrayLike,
    direction: ArrayLike,
    vertices: ArrayLike,
    indices: ArrayLike,
    topology: Topology = "list",
) -> Hit | None:
    """The first face with the least distance, even a negative one."""
    positions = _floats("vertices", vertices, None, 3)
    return _pick(_ray(origin, direction), positions, indices, topology, None)


def pick_skinned(
    origin: ArrayLike,
    direction: ArrayLike,
    vertices: ArrayLike,
    indices: ArrayLike,
    topology: Topology = "list",
    *,
    bones: ArrayLike,
    bone_indices: ArrayLike,
    weights: ArrayLike,
) -> Hit | None:
    """`bones` is (n, 4, 4). Each vertex has four `bone_indices`, and four `weights` in 255ths."""
    positions = _floats("vertices", vertices, None, 3)
    skinned = np.empty(len(positions), _SKINNED_VERTEX)
    skinned["position"] = positions
    skinned["bones"] = integers("bone_indices", bone_indices, np.uint16, len(positions), 4)
    skinned["weights"] = integers("weights", weights, np.uint8, len(positions), 4)
    matrices = _floats("bones", bones, None, 4, 4).transpose(0, 2, 1).copy()
    return _pick(_ray(origin, direction), skinned, indices, topology, matrices)
