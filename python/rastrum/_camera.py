"""A pose and intrinsics, in the forms that other tools use."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Size, checked, width_and_height

_LENS = ("fx", "fy", "cx", "cy", "ortho", "near", "far")
_FLIP_Y_AND_Z = np.array([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks down -z with y up, as in OpenGL and pyrender.

    A point (x, y, z) in its space has the depth d = -z, and lands at
    (cx + fx * x / d, cy - fy * y / d); an orthographic camera does not divide by d.
    The centre of the pixel in column i and row j is (i + 0.5, j + 0.5).
    """

    pose: NDArray[np.float64]
    """4x4, from the camera's space to the model's: `pose[:3, 3]` is the eye."""
    size: tuple[int, int]
    """Width and height."""
    fx: float
    fy: float
    cx: float
    cy: float
    ortho: bool = False
    near: float = 0.0
    """Depths outside `near` and `far` are cut away; 0 cuts nothing."""
    far: float = 0.0

    @classmethod
    def from_fov(cls, pose: ArrayLike, size: Size, fov: float) -> "Camera":
        """A centred perspective camera; `fov` is the vertical angle in degrees."""
        width, height = width_and_height(size)
        # Rounded to single precision, which hides the last bits in which systems' tan differs.
        focal = float(np.float32(height / 2 / math.tan(math.radians(fov) / 2)))
        matrix = checked("pose", pose, np.float64, 4, 4).copy()
        return cls(matrix, (width, height), focal, focal, width / 2, height / 2)

    @classmethod
    def from_opencv(cls, intrinsics: ArrayLike, extrinsics: ArrayLike, size: Size) -> "Camera":
        """From OpenCV's 3x3 matrix K, and its 3x4 or 4x4 [R|t] from the world to the camera."""
        k = checked("intrinsics", intrinsics, np.float64, 3, 3).tolist()
        rigid = checked("extrinsics", np.asarray(extrinsics)[:3], np.float64, 3, 4)
        pose = _inverse(rigid) * _FLIP_Y_AND_Z
        return cls(pose, width_and_height(size), k[0][0], k[1][1], k[0][2] + 0.5, k[1][2] + 0.5)

    def to_opencv(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """K and the 4x4 [R|t] of a perspective camera: +z is forward, y down, centres whole."""
        k = [[self.fx, 0, self.cx - 0.5], [0, self.fy, self.cy - 0.5], [0, 0, 1]]
        return np.array(k, np.float64), _inverse(self.pose * _FLIP_Y_AND_Z)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Camera":
        """From the JSON that the command's --camera-out writes."""
        pose = checked("camera_to_world", fields["camera_to_world"], np.float64, 4, 4)
        lens = {key: fields[key] for key in _LENS if key in fields}
        return cls(pose, (fields["width"], fields["height"]), **lens)

    def to_dict(self) -> dict[str, Any]:
        """For JSON that the command's --cameras reads."""
        fields: dict[str, Any] = {"width": self.size[0], "height": self.size[1]}
        fields.update((key, getattr(self, key)) for key in _LENS)
        return {**fields, "camera_to_world": np.asarray(self.pose).tolist()}

    def resized(self, size: Size) -> "Camera":
        """For a picture of another size, which still shows all that this one does."""
        width, height = width_and_height(size)
        scale = min(width / self.size[0], height / self.size[1])
        cx = self.cx * scale + (width - self.size[0] * scale) / 2
        cy = self.cy * scale + (height - self.size[1] * scale) / 2
        return replace(
            self, size=(width, height), fx=self.fx * scale, fy=self.fy * scale, cx=cx, cy=cy
        )

    def unproject(self, depth: ArrayLike) -> NDArray[np.float64]:
        """The point that each pixel of a depth array shows: (height, width, 3), NaN where none."""
        width, height = self.size
        d = checked("depth", depth, np.float64, height, width)
        d = np.where(d > 0, d, np.nan)
        scale: Any = 1.0 if self.ortho else d[..., None]
        x = (np.arange(width)[None, :, None] + 0.5 - self.cx) / self.fx * scale
        y = (self.cy - 0.5 - np.arange(height)[:, None, None]) / self.fy * scale
        right, up, back, eye = np.asarray(self.pose)[:3].T
        points: NDArray[np.float64] = x * right + y * up - d[..., None] * back + eye
        return points


def _inverse(rigid: NDArray[Any]) -> NDArray[np.float64]:
    """Without BLAS, whose rounding depends on the processor."""
    inverse = np.eye(4)
    inverse[:3, :3] = rigid[:3, :3].T
    inverse[:3, 3] = -sum(rigid[row, :3] * rigid[row, 3] for row in range(3))
    return inverse
