"""What rendering and picking give."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import Path
from ._calls import interruptibly
from ._camera import Camera, from_fields
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._scene import Object

T = TypeVar("T")

# Each output's type, and its shape after the height and width.
OUTPUTS = {
    name: (np.dtype(kind), (channels,) if channels > 1 else ())
    for name, kind, channels in _core.output_table()
}

_QUICK_PIXELS = 1 << 19  # encoded before anybody could press Ctrl-C


class Outputs:
    """Arrays whose first row is the top one. In `Frames`, each has a first axis for the view.

    All but the colours describe the nearest surface at each pixel's centre. They are never
    blended, and are 0 on the background.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays

    def _output(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            raise AttributeError(f"this frame has no {name}: render it with {name}=True")
        return self._arrays[name]

    @property
    def color(self) -> NDArray[np.uint8]:
        """(height, width, 4): sRGB with straight alpha."""
        return self._output("color")

    @property
    def depth(self) -> NDArray[np.float32]:
        """(height, width): along the camera's axis, in the world's units."""
        return self._output("depth")

    @property
    def normals(self) -> NDArray[np.float32]:
        """(height, width, 3): unit vectors on the side that is seen."""
        return self._output("normals")

    @property
    def ids(self) -> NDArray[np.uint32]:
        """(height, width): each `Object.id` of a scene, or the keys of `Model.objects()`."""
        return self._output("ids")

    @property
    def classes(self) -> NDArray[np.uint32]:
        """(height, width): each `Object.class_id`."""
        return self._output("classes")

    @property
    def positions(self) -> NDArray[np.float32]:
        """(height, width, 3): in the world's coordinates."""
        return self._output("positions")

    @property
    def shading_normals(self) -> NDArray[np.float32]:
        """(height, width, 3): like `normals`, but with normal maps."""
        return self._output("shading_normals")

    @property
    def albedo(self) -> NDArray[np.float32]:
        """(height, width, 3): the base colour, linear."""
        return self._output("albedo")

    @property
    def roughness_metallic(self) -> NDArray[np.float32]:
        """(height, width, 2)"""
        return self._output("roughness_metallic")

    @property
    def flow(self) -> NDArray[np.float32]:
        """(height, width, 2): how many pixels the surface has moved right and down to get here."""
        return self._output("flow")

    @property
    def linear(self) -> NDArray[np.float32]:
        """(height, width, 4): the colour before the tone map, premultiplied and unclamped."""
        return self._output("linear")

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.color, dtype) if copy else np.asarray(self.color, dtype)


class Frame(Outputs):
    """One view. It owns its arrays, unless `out` gave them, and can be pickled."""

    def __init__(self, arrays: dict[str, NDArray[Any]], view: _core.ViewFields) -> None:
        self._arrays = arrays
        self._view = view

    @property
    def blank(self) -> bool:
        """Whether nothing can be seen."""
        return self._view[1]

    @property
    def camera(self) -> Camera:
        """As the `camera` option, it gives this view again."""
        return from_fields(self._view[0])

    def picture(self, output: str) -> NDArray[np.uint8]:
        """(height, width, 4): an output in false colour, as the command's pictures show it."""
        values = self._output(output)
        pixels = np.empty((*values.shape[:2], 4), np.uint8)
        _core.output_to_image(output, values, pixels)
        return pixels

    def save(
        self,
        path: Path,
        output: str = "color",
        *,
        quality: int | None = None,
        depth_scale: float | None = None,
    ) -> None:
        """Writes an output as a picture (.png, .jpg, .webp) or as its values (.npy, .exr).

        `quality` runs from 1 to 100. By default it is 90 for JPEG, and WebP is lossless. With
        `depth_scale`, a .png of depth holds depth * depth_scale in 16 bits. A failure leaves an
        existing file untouched.
        """
        self._write(_core.save_output, os.fsencode(path), output, quality, depth_scale)

    def encode(
        self,
        format: Literal["png", "jpeg", "webp", "npy", "exr"] = "png",
        output: str = "color",
        *,
        quality: int | None = None,
        depth_scale: float | None = None,
    ) -> bytes:
        """The bytes that `save` would write."""
        if format.lower() not in ("png", "jpg", "jpeg", "webp", "npy", "exr"):
            raise ArgumentError(f"format is {format!r}, but must be png, jpeg, webp, npy or exr")
        name = f"{output}.{format}".encode()
        return self._write(_core.encode_output, name, output, quality, depth_scale)

    def _write(
        self,
        writer: Callable[..., T],
        name: bytes,
        output: str,
        quality: int | None,
        scale: float | None,
    ) -> T:
        values = self._output(output)
        height, width = values.shape[:2]
        arguments = output, values, (width, height), name, quality or 0, scale or 0
        if width * height <= _QUICK_PIXELS:
            return writer(*arguments)
        return interruptibly(writer, *arguments)

    def _repr_png_(self) -> bytes:
        """Shows the picture in a notebook."""
        return self.encode("png", next(iter(self._arrays)))

    def __repr__(self) -> str:
        width, height = self._view[0][1]
        return f"<rastrum.Frame {width}x{height}: {', '.join(self._arrays)}>"


class Frames(Outputs):
    """Views of one size in stacked arrays. `frames[i]` is a `Frame` that shares them."""

    def __init__(self, arrays: dict[str, NDArray[Any]], views: list[_core.ViewFields]) -> None:
        self._arrays = arrays
        self._views = views

    @property
    def cameras(self) -> list[Camera]:
        """That of each frame."""
        return [from_fields(camera) for camera, _ in self._views]

    def __len__(self) -> int:
        return len(self._views)

    def __getitem__(self, index: int) -> Frame:
        view = self._views[index]
        return Frame({name: array[index] for name, array in self._arrays.items()}, view)

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        width, height = self._views[0][0][1]
        return f"<rastrum.Frames {len(self)} of {width}x{height}: {', '.join(self._arrays)}>"


# hit_record in frames.c
HIT_TYPE = np.dtype(
    [(name, np.int64) for name in ("id", "node", "mesh", "material", "part", "triangle")]
    + [(name, np.float64) for name in ("distance", "depth")]
    + [(name, np.dtype((np.float64, 3))) for name in ("position", "normal", "barycentrics")]
    + [("object", np.int64)]
)


@dataclass(frozen=True, eq=False)
class Hit:
    """The surface that a pixel shows, in the world's coordinates.

    id                    As in `Frame.ids`.
    name                  Of its node, or else of its mesh.
    node, mesh, material  Indices into the model's lists, or -1 for none.
    part, triangle        Within the mesh, and within that part: for a `Mesh`, a row of `faces`.
    distance              From the eye, or from the plane of an orthographic camera.
    normal                Of the triangle, on the side that is seen.
    object                In a scene, the `Object`.
    """

    id: int
    name: str
    node: int
    mesh: int
    material: int
    part: int
    triangle: int
    distance: float
    depth: float
    position: NDArray[np.float64]
    normal: NDArray[np.float64]
    barycentrics: NDArray[np.float64]
    object: Object | None = None
