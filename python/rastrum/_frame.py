"""What rendering and picking give."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._camera import Camera
from ._errors import ArgumentError

Path = str | os.PathLike[str]

OUTPUTS = ("color", "depth", "normals", "ids")  # in the order of the RST_OUTPUT_ bits


class Frame:
    """One view of a model. It owns its arrays, whose first row is the top one, and can be pickled.

    Depth, normals and ids describe the nearest surface at each pixel's centre. They are never
    blended, and are 0 on the background.
    """

    def __init__(
        self,
        arrays: tuple[NDArray[Any] | None, ...],
        size: tuple[int, int],
        camera: "_core.CameraFields",
        blank: bool,
    ) -> None:
        self._arrays = arrays
        self._size = size
        self._camera = camera
        self.blank = blank
        """Whether nothing of the model can be seen."""

    def _output(self, name: str) -> NDArray[Any]:
        array = self._arrays[OUTPUTS.index(name)]
        if array is None:
            raise AttributeError(f"this frame has no {name}: render it with {name}=True")
        return array

    @property
    def color(self) -> NDArray[np.uint8]:
        """(height, width, 4): sRGB with straight alpha."""
        return self._output("color")

    @property
    def depth(self) -> NDArray[np.float32]:
        """(height, width): along the camera's axis, in the model's units."""
        return self._output("depth")

    @property
    def normals(self) -> NDArray[np.float32]:
        """(height, width, 3): unit vectors on the side that is seen."""
        return self._output("normals")

    @property
    def ids(self) -> NDArray[np.uint32]:
        """(height, width): the keys of `Model.objects()`."""
        return self._output("ids")

    @property
    def camera(self) -> Camera:
        """As the `camera` option, it gives this view again."""
        pose, ortho, fx, fy, cx, cy, near, far = self._camera
        matrix = np.frombuffer(pose).reshape(4, 4).T.copy()
        return Camera(matrix, self._size, fx, fy, cx, cy, ortho, near, far)

    def save(self, path: Path, *, quality: int | None = None) -> None:
        """Writes the colour as .png, .jpg or .webp. A failure leaves an existing file untouched.

        `quality` runs from 1 to 100. By default it is 90 for JPEG, and WebP is lossless.
        """
        _core.save_image(self.color, os.fsencode(path), quality or 0)

    def encode(
        self, format: Literal["png", "jpeg", "webp"] = "png", *, quality: int | None = None
    ) -> bytes:
        """The bytes that `save` would write."""
        return _core.encode_image(self.color, "frame." + format, quality or 0)

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.color, dtype) if copy else np.asarray(self.color, dtype)

    def _repr_png_(self) -> bytes | None:
        """Shows the picture in a notebook."""
        return None if self._arrays[0] is None else self.encode()

    def __repr__(self) -> str:
        held = (name for name, a in zip(OUTPUTS, self._arrays, strict=True) if a is not None)
        return f"<rastrum.Frame {self._size[0]}x{self._size[1]}: {', '.join(held)}>"


def save_animation(
    path: Path, frames: Iterable[Frame], *, fps: float = 25, quality: int | None = None
) -> None:
    """Writes frames of one size as a looping WebP, lossless by default. It holds one at a time."""
    if not os.fspath(path).lower().endswith(".webp"):
        raise ArgumentError(f"{os.fspath(path)}: an animation's name must end in .webp")
    _core.save_movie((frame.color for frame in frames), os.fsencode(path), fps, quality or 0)


# hit_record in frames.c
HIT_TYPE = np.dtype(
    [(name, np.int64) for name in ("id", "node", "mesh", "material", "part", "triangle")]
    + [(name, np.float64) for name in ("distance", "depth")]
    + [(name, np.dtype((np.float64, 3))) for name in ("position", "normal", "barycentrics")]
)


@dataclass(frozen=True, eq=False)
class Hit:
    """The surface that a pixel shows, in the model's coordinates."""

    id: int
    """As in `Frame.ids`."""
    name: str
    """As in `Model.objects()`."""
    node: int
    """This, `mesh` and `material` are indices into the file's lists, or -1 for none."""
    mesh: int
    material: int
    part: int
    triangle: int
    """Within that part of the mesh. For a `Mesh`, it is the row of `faces`."""
    distance: float
    """From the eye, or from the plane of an orthographic camera."""
    depth: float
    position: NDArray[np.float64]
    normal: NDArray[np.float64]
    """Of the triangle, on the side that is seen."""
    barycentrics: NDArray[np.float64]
