"""A model: loaded once, then drawn and picked as often as needed."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import IO, Any, NamedTuple, Protocol, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _trimesh
from ._arrays import Path
from ._build import Layout, Prepared, prepare
from ._calls import interruptibly
from ._errors import ArgumentError
from ._frame import Frame, Hit
from ._mesh import Mesh
from ._options import Options
from ._renderer import Renderer


class _TrimeshGeometry(Protocol):
    @property
    def is_empty(self) -> bool: ...


_Geometry = Mesh | _TrimeshGeometry
Source = Path | bytes | bytearray | memoryview | IO[bytes] | _Geometry | Sequence[_Geometry]
Name = str | int | None


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A file past one of these raises LimitError. 0 keeps the default, which is in brackets.

    file_bytes      Of the model and the files that it names (4 GiB).
    unpacked_bytes  Of all that is decompressed (4 GiB).
    triangles       After instancing (250 million).
    instances       Placed parts, and nodes (4 million).
    texture_pixels  Of all images (2**32).
    node_depth      Levels of nodes (1024).
    """

    file_bytes: int = 0
    unpacked_bytes: int = 0
    triangles: int = 0
    instances: int = 0
    texture_pixels: int = 0
    node_depth: int = 0


class Animation(NamedTuple):
    """The duration is in seconds."""

    name: str
    duration: float


class Model(Renderer):
    """What `load` returns. It never changes, and any number of scenes may share it.

    name                              What messages call it: for a file, the path.
    scenes, cameras, variants, nodes  The names of those.
    animations                        Each an `Animation`.
    """

    _is_model = True

    def __init__(self, core: _core.Renderer, name: str, prepared: Prepared | None = None) -> None:
        super().__init__(core, name)
        self._names = names = core.describe()
        self._given_layouts = prepared.layouts if prepared else None
        self._textures = prepared.textures if prepared else ()
        self.scenes: tuple[str, ...] = tuple(names["scene"])
        self.cameras: tuple[str, ...] = tuple(names["camera"])
        self.variants: tuple[str, ...] = tuple(names["variant"])
        self.nodes: tuple[str, ...] = tuple(names["node"])
        self.animations = tuple(map(Animation, names["animation"], names["duration"]))
        for message in names["warning"]:
            self._warn_once(f"{name}: {message}")

    def bounds(self, scene: Name = None) -> NDArray[np.float64]:
        """(2, 3): the lowest and the highest corner of the model at rest."""
        return np.array(self._core.bounds_and_objects(_core.options({"scene": scene}))[0])

    def objects(self, scene: Name = None) -> dict[int, str]:
        """For each id that a frame can hold, the name of its node, or else of its mesh."""
        return self._core.bounds_and_objects(_core.options({"scene": scene}))[1]

    def info(
        self,
        scene: Name = None,
        animation: Name = None,
        time: float | None = None,
        variant: Name = None,
    ) -> dict[str, Any]:
        """What `rastrum info --json` prints."""
        pose = {"scene": scene, "animation": animation, "time": time, "variant": variant}
        info: dict[str, Any] = json.loads(self._core.info(_core.options(pose)))
        return info

    def unit_cube_pose(self, scene: Name = None) -> NDArray[np.float64]:
        """The 4x4 pose that centres the model's box on the origin, with a longest side of 1."""
        low, high = self.bounds(scene)
        scale = 1 / ((high - low).max() or 1)
        pose = np.diag([scale, scale, scale, 1])
        pose[:3, 3] = -scale * (low / 2 + high / 2)
        return pose

    def meshes(
        self, scene: Name = None, animation: Name = None, time: float | None = None
    ) -> list[Mesh]:
        """The vertices, faces, pose and name of each placed part; skinned and morphed if it is."""
        pose = _core.options({"scene": scene, "animation": animation, "time": time})
        names = self._core.bounds_and_objects(pose)[1]
        return [_to_mesh(part, names[part[0]]) for part in self._core.parts(pose)]

    def triangles(
        self, scene: Name = None, animation: Name = None, time: float | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """All triangles in the model's coordinates: (n, 3) vertices and (m, 3) faces.

        The front of each is counter-clockwise. Lines and points are left out.
        """
        pose = _core.options({"scene": scene, "animation": animation, "time": time})
        vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
        for part in self._core.parts(pose):
            *_, corners, _, _, _, mirrored = part
            if corners == 3:
                mesh: Any = _to_mesh(part, "")
                # Without BLAS, whose rounding depends on the processor.
                columns = (mesh.vertices[:, k, None] * mesh.pose[:3, k] for k in range(3))
                vertices.append(sum(columns) + mesh.pose[:3, 3])
                faces.append(mesh.faces[:, :: -1 if mirrored else 1].astype(np.int64) + count)
                count += len(mesh.vertices)
        return np.concatenate(vertices), np.concatenate(faces)

    @property
    def vertices(self) -> NDArray[np.float64]:
        """Those of `triangles()`; read-only."""
        return self._at_rest[0]

    @property
    def faces(self) -> NDArray[np.int64]:
        """Those of `triangles()`; read-only."""
        return self._at_rest[1]

    @cached_property
    def _at_rest(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        vertices, faces = self.triangles()
        vertices.flags.writeable = faces.flags.writeable = False
        return vertices, faces

    @cached_property
    def _layouts(self) -> Sequence[Layout]:
        """Of the meshes that it was made of, or else of `meshes()`."""
        return self._given_layouts or [
            Layout(mesh, part, len(positions) // 12, None, np.zeros(3))
            for _, mesh, part, _, positions, *_ in self._core.parts(_core.options({}))
        ]

    @cached_property
    def _node_indices(self) -> dict[str, int]:
        return {name: index for index, name in reversed(list(enumerate(self.nodes)))}

    def _image_warning(self, image: int) -> str:
        name = self._names["image"][image]
        return f"{self.name}: image {image} {name!r} is damaged, and was left out"

    def _warn_of_image(self, address: int, image: int) -> None:
        self._warn_once(self._image_warning(image))

    def _places_of(self, addresses: NDArray[np.int64]) -> ArrayLike:
        return -1

    def _hit(self, fields: dict[str, Any], obj: Any = None) -> Hit:
        name = self.nodes[fields["node"]] if fields["node"] >= 0 else ""
        return Hit(**{**fields, "object": obj}, name=name or self._names["mesh"][fields["mesh"]])

    def __repr__(self) -> str:
        return f"<rastrum.Model {self.name!r}>"


def _to_mesh(part: _core.PartFields, name: str) -> Mesh:
    _, _, _, corners, positions, indices, world, _ = part
    vertices = np.frombuffer(positions, np.float32).reshape(-1, 3).copy()
    order = np.frombuffer(indices, np.uint32) if indices else np.arange(len(vertices), dtype="u4")
    faces = order[: len(order) // corners * corners].reshape(-1, corners).copy()
    pose = np.frombuffer(world).reshape(4, 4).T.copy()
    return Mesh(vertices, faces if corners > 1 else None, pose=pose, name=name)


def load(
    source: Source,
    *,
    root: Path | None = None,
    textures: Path | None = None,
    name: str = "model",
    threads: int | None = None,
    limits: Limits | None = None,
) -> Model:
    """Makes a model of a path, a file's bytes, an open binary file, meshes or trimesh objects.

    A file's format is recognised by its content. A model may open only files under its own folder
    and under `root`. Without a path it has no folder, and messages call it `name`. Pixels do not
    depend on `threads`, which defaults to all cores. `textures` is the folder of a
    RuneScape model's numbered textures.
    """
    data: object = source.read() if hasattr(source, "read") else source
    if isinstance(source, str | os.PathLike):
        data, name = None, os.fsdecode(source)
    elif isinstance(data, str):
        raise TypeError("a model's file must be opened in binary mode")
    elif not isinstance(data, bytes | bytearray | memoryview):
        return build(prepare(to_meshes(data)), name, threads)
    caps = astuple(limits or Limits())
    if min(caps) < 0:
        raise ArgumentError("a limit cannot be negative")
    folders = (b"" if path is None else os.fsencode(path) or b"." for path in (root, textures))
    core = interruptibly(_core.load, os.fsencode(name), data, *folders, threads or 0, caps)
    return Model(core, name)


def build(prepared: Prepared, name: str, threads: int | None) -> Model:
    images = tuple(texture.fields for texture in prepared.textures)
    core = _core.build(os.fsencode(name), prepared.meshes, images, prepared.origin, threads or 0)
    return Model(core, name, prepared)


def to_meshes(source: object) -> list[Mesh]:
    meshes = []
    pixels: dict[int, NDArray[np.uint8]] = {}
    for item in source if isinstance(source, Sequence) else [source]:
        if isinstance(item, Mesh):
            meshes.append(item)
        elif _trimesh.is_trimesh(item):
            meshes += _trimesh.to_meshes(item, pixels)
        else:
            raise TypeError(
                "a model is a path, bytes, a binary file, or one or more of Mesh and trimesh's "
                f"objects, not {type(item).__name__}"
            )
    return meshes


def render(source: Source, **options: Unpack[Options]) -> Frame:
    """`load(source).render(**options)`, for a single picture."""
    return load(source).render(**options)
