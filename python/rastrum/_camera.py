"""A pose and intrinsics, in the forms that other tools use."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Path, Size, by_columns, checked, direction, point
from ._errors import ArgumentError, Error, FileError

_FLIP_Y_AND_Z = np.array([1.0, -1.0, -1.0, 1.0])
_ONE, _LIST, _NERF = range(3)  # rst_camera_file_kind


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks down -z with y up, as in OpenGL and pyrender.

    A point (x, y, z) in its space has the depth d = -z, and lands at
    (cx + (fx * x - skew * y) / d, cy - fy * y / d); an orthographic camera does not divide by d.
    The centre of the pixel in column i and row j is (i + 0.5, j + 0.5).

    pose       4x4, from the camera's space to the world's: `pose[:3, 3]` is the eye.
    size       Width and height.
    near, far  Depths outside them are cut away; 0 cuts nothing.
    time       The moment of a model's animation, if a camera file gave one.
    """

    pose: NDArray[np.float64]
    size: tuple[int, int]
    fx: float
    fy: float
    cx: float
    cy: float
    ortho: bool = False
    near: float = 0.0
    far: float = 0.0
    skew: float = 0.0
    time: float | None = None
    # JSON that leaves something to the options or the model, so that it is read when it is drawn.
    _entry: dict[str, Any] | None = field(default=None, init=False, repr=False)

    @classmethod
    def from_fov(
        cls, pose: ArrayLike, size: Size, fov: float, *, near: float = 0.0, far: float = 0.0
    ) -> Camera:
        """A centred perspective camera; `fov` is the vertical angle in degrees."""
        matrix = checked("pose", pose, np.float64, 4, 4).copy()
        return replace(from_fields(_lens(size, fov)), pose=matrix, near=near, far=far)

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: str | ArrayLike = "+Y",
        *,
        size: Size | None = None,
        fov: float = _core.DEFAULT_FOV,
        near: float = 0.0,
        far: float = 0.0,
    ) -> Camera:
        """Like `from_fov`, standing at `eye`. `up` is a vector, or an axis such as "+Z"."""
        aim = point("eye", eye), point("target", target), direction("up", up)
        *fields, _, _, skew = _core.camera_look_at(_lens(size, fov), *aim)
        return from_fields((*fields, near, far, skew))

    @classmethod
    def on_sphere(
        cls,
        count: int,
        radius: float,
        target: ArrayLike = (0, 0, 0),
        up: str | ArrayLike = "+Y",
        *,
        seed: int = 0,
        elevations: tuple[float, float] = (-90, 90),
        size: Size | None = None,
        fov: float = _core.DEFAULT_FOV,
    ) -> list[Camera]:
        """Cameras that look at `target` from random directions, spread evenly by area.

        Each depends on the seed and its place in the list alone, on every machine.
        """
        sphere = _lens(size, fov), point("target", target), direction("up", up), radius, elevations
        seed = int(seed)
        return [from_fields(_core.camera_on_sphere(*sphere, seed, i)) for i in range(count)]

    @classmethod
    def from_opencv(
        cls,
        intrinsics: ArrayLike,
        extrinsics: ArrayLike,
        size: Size,
        *,
        near: float = 0.0,
        far: float = 0.0,
    ) -> Camera:
        """From OpenCV's 3x3 matrix K, and its 3x4 or 4x4 [R|t] from the world to the camera."""
        (fx, skew, cx), (zero, fy, cy), last = checked(
            "intrinsics", intrinsics, "f8", 3, 3
        ).tolist()
        if not np.allclose([zero, *last], (0, 0, 0, 1), rtol=0, atol=1e-6):
            raise ArgumentError("intrinsics must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]")
        rigid = checked("extrinsics", np.asarray(extrinsics)[:3], np.float64, 3, 4)
        pose = _inverse(rigid) * _FLIP_Y_AND_Z
        return cls(pose, _sized(size).size, fx, fy, cx + 0.5, cy + 0.5, False, near, far, skew)

    def to_opencv(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """K and the 4x4 [R|t] of a perspective camera: +z is forward, y down, centres whole."""
        k = [[self.fx, self.skew, self.cx - 0.5], [0, self.fy, self.cy - 0.5], [0, 0, 1]]
        return np.array(k, np.float64), _inverse(self.pose * _FLIP_Y_AND_Z)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Camera:
        """From any one camera of the JSON that the command's --cameras reads.

        One without `camera_to_world` has no pose or lens of its own: `render` fits it to a model.
        """
        if isinstance(fields, list) or "frames" in fields:
            raise ArgumentError("from_dict takes one camera; load_cameras reads a list")
        return _decode(_to_json(fields), _sized(None))[0]

    def to_dict(self) -> dict[str, Any]:
        """For JSON that the command's --cameras reads."""
        fields: dict[str, Any] = json.loads(_core.encode_cameras(_ONE, (_record(self, None),)))
        return fields

    def resized(self, size: Size) -> Camera:
        """For a picture of another size, which still shows all that this one does."""
        fields = _sized(size).with_camera(to_fields(self)).camera
        assert fields
        return from_fields(fields, self.time)

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """(..., 3) points become their x and y in the picture, and depth; NaN behind the eye."""
        mapped = np.array(points, np.float64, order="C")
        if mapped.shape[-1:] != (3,):
            raise ArgumentError(f"points must have the shape (..., 3), not {mapped.shape}")
        _core.camera_map(to_fields(self), mapped, True)
        return mapped

    def unproject(self, depth: ArrayLike) -> NDArray[np.float64]:
        """The point that each pixel of a depth array shows: (height, width, 3), NaN where none."""
        width, height = self.size
        d = checked("depth", depth, np.float64, height, width)
        mapped = np.empty((height, width, 3))
        mapped[..., 0] = np.arange(width) + 0.5
        mapped[..., 1] = np.arange(height)[:, None] + 0.5
        mapped[..., 2] = np.where(d > 0, d, np.nan)
        _core.camera_map(to_fields(self), mapped, False)
        return mapped


class _FittedCamera(Camera):
    """One that a file gives by its angles, eye or target."""

    def __init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"this camera is fitted to what it draws, so take its {name} from the frame's camera"
        )

    def to_dict(self) -> dict[str, Any]:
        return dict(self._entry or {})

    def resized(self, size: Size) -> Camera:
        width, height = _sized(size).size
        return Camera.from_dict({**self.to_dict(), "width": width, "height": height})

    def __repr__(self) -> str:
        return f"Camera.from_dict({self._entry!r})"


def load_cameras(path: Path, *, size: Size | None = None) -> list[Camera]:
    """Reads any file that the command's --cameras does, NeRF's transforms.json included.

    `size` is like --size: for a file that has none, or to resize its cameras.
    """
    try:
        with open(path, "rb") as file:
            text = file.read()
    except OSError as error:
        raise FileError(f"{os.fspath(path)}: cannot open: {error.strerror}") from None
    try:
        return _decode(text, _sized(size), keep_size=size is not None)
    except Error as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from None


def save_cameras(
    path: Path,
    cameras: Iterable[Camera],
    *,
    format: Literal["rastrum", "nerf"] = "rastrum",
    images: Iterable[Path] | None = None,
) -> None:
    """Writes a list for --cameras, or NeRF's transforms.json with `images` as each `file_path`."""
    if format not in ("rastrum", "nerf"):
        raise ArgumentError(f"format is {format!r}, but must be rastrum or nerf")
    cameras = list(cameras)
    names: list[Any] = [None] * len(cameras) if images is None else [os.fspath(p) for p in images]
    if len(names) != len(cameras):
        raise ArgumentError("images must hold a path for each camera")
    records = tuple(map(_record, cameras, names))
    text = _core.encode_cameras(_NERF if format == "nerf" else _LIST, records)
    _core.write_file(os.fsencode(path), text)


def from_fields(fields: _core.CameraFields, time: float | None = None) -> Camera:
    return Camera(np.frombuffer(fields[0]).reshape(4, 4).T.copy(), *fields[1:], time)  # type: ignore[call-arg]


def to_fields(c: Camera) -> _core.CameraFields:
    pose = by_columns("a camera's pose", c.pose)
    size = c.size if isinstance(c.size, tuple) else _sized(c.size).size
    return pose, size, c.fx, c.fy, c.cx, c.cy, c.ortho, c.near, c.far, c.skew


def options_through(camera: Camera, values: dict[str, Any], animated: bool) -> _core.Options:
    """The options `values` with this camera. Only a model can be `animated` by a camera."""
    if camera._entry is None:
        if animated and camera.time is not None and values.get("time") is None:
            values = {**values, "time": camera.time} if not values.get("frames") else values
        return _core.options(values).with_camera(to_fields(camera))
    entry = {key: value for key, value in camera._entry.items() if animated or key != "time"}
    if "camera_to_world" in entry:
        entry["camera_to_world"] = camera.pose
    return _core.options({**values, "cameras": "-"}).with_camera_file(_to_json(entry))[0]


def _sized(size: Size | None) -> _core.Options:
    return _core.options({"size": size})


def _lens(size: Size | None, fov: float) -> _core.CameraFields:
    return _core.camera_from_fov(_sized(size).size, fov)


def _to_json(fields: Mapping[str, Any]) -> bytes:
    return json.dumps(dict(fields), default=lambda array: np.asarray(array).tolist()).encode()


def _record(camera: Camera, image: str | None) -> tuple[Any, ...]:
    return to_fields(camera), camera.time is not None, camera.time or 0, image


def _decode(text: bytes, base: _core.Options, keep_size: bool = False) -> list[Camera]:
    found = base.with_camera_file(text)
    document = json.loads(text.decode("utf-8-sig", "replace"), strict=False)
    entries = document if isinstance(document, list) else [document]
    is_nerf = isinstance(document, dict) and "frames" in document
    cameras = []
    for index, options in enumerate(found):
        camera = from_fields(options.camera, options.time) if options.camera else _FittedCamera()
        entry = {} if is_nerf else {key.lower(): value for key, value in entries[index].items()}
        has_size = is_nerf or keep_size or {"width", "height"} <= entry.keys()
        if keep_size:
            entry["width"], entry["height"] = options.size
        if not (options.camera and has_size):
            object.__setattr__(camera, "_entry", entry)
        cameras.append(camera)
    return cameras


def _inverse(rigid: NDArray[Any]) -> NDArray[np.float64]:
    """Without BLAS, whose rounding depends on the processor."""
    inverse = np.eye(4)
    inverse[:3, :3] = rigid[:3, :3].T
    inverse[:3, 3] = -sum(rigid[row, :3] * rigid[row, 3] for row in range(3))
    return inverse
