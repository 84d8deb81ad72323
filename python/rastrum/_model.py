"""A model: loaded once, then drawn and picked as often as needed."""

import operator
import os
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import IO, Any, NamedTuple, Protocol, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _mesh, _trimesh
from ._arrays import checked
from ._errors import ArgumentError, FormatError, warn
from ._frame import HIT_TYPE, OUTPUTS, Frame, Hit, Path
from ._mesh import Mesh
from ._options import Options, find, to_shot


class _TrimeshGeometry(Protocol):
    @property
    def is_empty(self) -> bool: ...


_Geometry = Mesh | _TrimeshGeometry
Source = Path | bytes | bytearray | memoryview | IO[bytes] | _Geometry | Sequence[_Geometry]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A file past one of these raises LimitError. 0 keeps the default."""

    file_bytes: int = 0
    """Of the model and the files that it names; 4 GiB."""
    unpacked_bytes: int = 0
    """4 GiB"""
    triangles: int = 0
    """After instancing; 250 million."""
    instances: int = 0
    """4 million"""
    texture_pixels: int = 0
    """Of all images; 2**30."""
    node_depth: int = 0
    """1024"""


class Animation(NamedTuple):
    name: str
    duration: float
    """Seconds."""


class Model:
    """What `load` returns. It never changes, and a frame never depends on earlier ones.

    Threads may share it. Their calls take turns, and each uses all of the model's threads.
    """

    def __init__(self, core: _core.Model, name: str) -> None:
        self._core = core
        self._names = names = core.describe()
        self.name = name
        """What messages call it: for a file, the path."""
        self.scenes: tuple[str, ...] = tuple(names["scene"])
        self.cameras: tuple[str, ...] = tuple(names["camera"])
        self.variants: tuple[str, ...] = tuple(names["variant"])
        self.animations = tuple(map(Animation, names["animation"], names["duration"]))
        self._warnings: dict[str, None] = {}
        for message in names["warning"]:
            self._warn_once(message)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was left out so far. Each was also issued as a ModelWarning."""
        return tuple(self._warnings)

    def render(self, **options: Unpack[Options]) -> Frame:
        """Draws one view; by default 512x512, framed and lit, on a transparent background."""
        shot = to_shot(self.name, self._names, options)
        width, height = shot["width"], shot["height"]
        arrays = color, depth, normals, ids = (
            np.empty((height, width, 4), np.uint8) if shot.pop("color", True) else None,
            np.empty((height, width), np.float32) if shot.pop("depth", False) else None,
            np.empty((height, width, 3), np.float32) if shot.pop("normals", False) else None,
            np.empty((height, width), np.uint32) if shot.pop("ids", False) else None,
        )
        if color is None and depth is None and normals is None and ids is None:
            raise ArgumentError("color=False needs depth, normals or ids to draw instead")
        camera, blank, damaged = self._core.draw(shot, *arrays)
        for index in damaged:
            name = self._names["image"][index]
            self._warn_once(f"image {index} {name!r} is damaged, and was left out")
        if blank and ("aim" in shot or "hold" in shot):
            self._warn_once("the camera sees nothing of the model")
        elif blank:
            raise FormatError(
                f"{self.name}: nothing is visible: "
                "the geometry is transparent, has no area or is seen edge-on"
            )
        return Frame(arrays, (width, height), camera, blank)

    def views(self, count: int, **options: Unpack[Options]) -> Iterator[Frame]:
        """Draws `count` views in even steps around the model, from `azimuth` on, at one scale."""
        start = options.get("azimuth")
        start = _core.DEFAULT_AZIMUTH if start is None else start
        if options.get("eye") is not None or options.get("camera") is not None:
            raise ArgumentError("views moves the camera, so eye and camera may not fix it")
        if count > 1:
            options["hold"] = "turntable" if options.get("hold") in (None, "turntable") else "both"
        for index in range(count):
            options["azimuth"] = start + 360 * index / count
            yield self.render(**options)

    def pick(self, x: float, y: float, **options: Unpack[Options]) -> Hit | None:
        """What `render` with these options shows in column x and row y; None for the background."""
        record = self.pick_many([(x, y)], **options)[0]
        if not record["id"]:
            return None
        fields = dict(zip(record.dtype.names, record.item(), strict=True))
        name = self._names["node"][fields["node"]] if fields["node"] >= 0 else ""
        return Hit(name=name or self._names["mesh"][fields["mesh"]], **fields)

    def pick_many(self, pixels: ArrayLike, **options: Unpack[Options]) -> NDArray[Any]:
        """Picks (n, 2) pixels. The records have a Hit's fields but `name`; a miss has the id 0."""
        shot = to_shot(self.name, self._names, options)
        for key in OUTPUTS:
            shot.pop(key, None)
        places = checked("pixels", pixels, np.float64, None, 2)
        size = shot["width"], shot["height"]
        outside = places[~((places >= 0) & (places < size)).all(axis=1)]
        if len(outside):
            x, y = outside[0]
            raise ArgumentError(f"({x:g}, {y:g}) is not a pixel of a {size[0]}x{size[1]} picture")
        records = np.empty(len(places), HIT_TYPE)
        self._core.pick(shot, (places + 0.5).astype(np.float32), records)
        return records

    def bounds(self, scene: str | int | None = None) -> NDArray[np.float64]:
        """(2, 3): the lowest and the highest corner of the model at rest."""
        return np.array(self._bounds_and_objects(scene)[0])

    def objects(self, scene: str | int | None = None) -> dict[int, str]:
        """For each id that a frame can hold, the name of its node, or else of its mesh."""
        return self._bounds_and_objects(scene)[1]

    def _bounds_and_objects(self, scene: str | int | None) -> tuple[Any, dict[int, str]]:
        index = -1 if scene is None else find(self.name, self._names, "scene", scene)
        return self._core.bounds_and_objects(operator.index(index))

    def _warn_once(self, message: str) -> None:
        message = f"{self.name}: {message}"
        if message not in self._warnings:
            warn(message)
            self._warnings[message] = None

    def __reduce__(self) -> str:
        raise TypeError("a Model cannot be pickled: send its source, and load it there")

    def __repr__(self) -> str:
        return f"<rastrum.Model {self.name!r}>"


def load(
    source: Source,
    *,
    root: Path | None = None,
    name: str = "model",
    threads: int | None = None,
    limits: Limits | None = None,
) -> Model:
    """Makes a model of a path, a file's bytes, an open binary file, meshes or trimesh objects.

    It reads glTF, GLB, OBJ, STL, PLY and 3MF, recognised by content. A model may open only files
    under its own folder and under `root`. Without a path it has no folder, and messages call it
    `name`. Pixels do not depend on `threads`, which defaults to all cores.
    """
    data: object = source.read() if hasattr(source, "read") else source
    if isinstance(source, str | os.PathLike):
        data, name = None, os.fsdecode(source)
    elif isinstance(data, str):
        raise TypeError("a model's file must be opened in binary mode")
    elif not isinstance(data, bytes | bytearray | memoryview):
        return Model(_mesh.build(os.fsencode(name), _meshes(data), threads or 0), name)
    caps = astuple(limits or Limits())
    if min(caps) < 0:
        raise ArgumentError("a limit cannot be negative")
    folder = b"" if root is None else os.fsencode(root) or b"."
    return Model(_core.load(os.fsencode(name), data, folder, threads or 0, caps), name)


def _meshes(source: object) -> list[Mesh]:
    meshes = []
    for item in source if isinstance(source, Sequence) else [source]:
        if isinstance(item, Mesh):
            meshes.append(item)
        elif _trimesh.is_trimesh(item):
            meshes += _trimesh.to_meshes(item)
        else:
            raise TypeError(
                "a model is a path, bytes, a binary file, or one or more of Mesh and trimesh's "
                f"objects, not {type(item).__name__}"
            )
    return meshes


def render(source: Source, **options: Unpack[Options]) -> Frame:
    """`load(source).render(**options)`, for a single picture."""
    return load(source).render(**options)
