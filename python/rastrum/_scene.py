"""A scene: objects that share models, and that may change between frames."""

from __future__ import annotations

import hashlib
import operator
import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Generic, TypeVar, Unpack
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _light
from ._annotation import Annotation, annotation
from ._arrays import Color, by_columns, checked, linear_color
from ._build import Texture, prepare, select
from ._errors import ArgumentError
from ._frame import Hit
from ._light import Light
from ._model import Model, Name, Source, build, load, to_meshes
from ._options import Options, split, to_library
from ._renderer import Renderer

T = TypeVar("T")

_IDENTITY = np.eye(4).tobytes()
_OVERRIDES = ("color", "metallic", "roughness", "transmission", "emissive")  # RST_OVERRIDE_ bits
_LABEL_PIXELS = 1 << 22  # of the objects that are drawn alone in one call
_POSE = ("scene", "animation", "time", "variant")


class _Setting(Generic[T]):
    """An attribute that is passed on to the library, and stays as it was if that refuses."""

    def __init__(self, send: str, doc: str, default: Any = None) -> None:
        self._send, self.__doc__, self._default = send, doc, default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, obj: Object | None, owner: type) -> T:
        value: Any = self if obj is None else obj._settings.get(self._name, self._default)
        return value  # type: ignore[no-any-return]

    def __set__(self, obj: Object, value: T) -> None:
        settings = {**obj._settings, self._name: value}
        getattr(obj, self._send)(settings)
        obj._settings = settings


class _Poses:
    """Matrices as the library stores them. While `is_whole`, they are those of all of a scene's
    objects in order, so that `set_poses` need not visit the objects."""

    __slots__ = ("data", "is_whole")

    def __init__(self, data: bytes, is_whole: bool = False) -> None:
        self.data, self.is_whole = data, is_whole


class Object:
    """A model in a scene; `Scene.add` makes one. Setting an attribute changes the next frame."""

    __slots__ = ("__weakref__", "_address", "_core", "_model", "_pose", "_settings", "name")

    id: _Setting[int | None] = _Setting(
        "_send_label",
        "What `ids` holds where it is seen, from 1. With None, each of its meshes gets a number.",
    )
    class_id: _Setting[int] = _Setting("_send_label", "What `classes` holds where it is seen.", 0)
    visible: _Setting[bool] = _Setting("_send_visible", "Whether it is drawn and picked.", True)

    color: _Setting[Color | None] = _Setting(
        "_send_material", "In sRGB, in place of all of its colours; alpha blends. None for its own."
    )
    metallic: _Setting[float | None] = _Setting("_send_material", "0 to 1; None for its own.")
    roughness: _Setting[float | None] = _Setting("_send_material", "0 to 1; None for its own.")
    transmission: _Setting[float | None] = _Setting("_send_material", "0 to 1; None for its own.")
    emissive: _Setting[Color | None] = _Setting("_send_material", "In sRGB; None for its own.")

    scene: _Setting[Name] = _Setting("_send_pose", "Which of its model's scenes.")
    animation: _Setting[Name] = _Setting("_send_pose", "Which one; with `time` alone, the first.")
    time: _Setting[float | None] = _Setting(
        "_send_pose", "The moment of its animation, in seconds."
    )
    variant: _Setting[Name] = _Setting("_send_pose", "Which of its model's sets of materials.")

    def __init__(self, core: _core.Object, model: Model, name: str) -> None:
        self._core, self._model, self._address = core, model, core.address
        self._pose = _Poses(_IDENTITY), 0
        self._settings: dict[str, Any] = {}
        self.name = name

    @property
    def model(self) -> Model:
        """What it shows."""
        return self._model

    @property
    def pose(self) -> NDArray[np.float64]:
        """4x4, from the model's coordinates to the world's; it may scale.

        The array is read-only: assign a new one.
        """
        poses, index = self._pose
        return np.frombuffer(poses.data, np.float64, 16, 128 * index).reshape(4, 4).T

    @pose.setter
    def pose(self, matrix: ArrayLike) -> None:
        data = by_columns("pose", matrix)
        self._core.set_transform(data)
        self._pose[0].is_whole = False
        self._pose = _Poses(data), 0

    @property
    def node_poses(self) -> Mapping[str | int, ArrayLike]:
        """4x4 matrices for nodes, by name or number, in place of their own and of their animation.

        Each leads to the space of the node's parent. The mapping is read-only: assign a new one.
        """
        return MappingProxyType(self._settings.get("node_poses", {}))

    @node_poses.setter
    def node_poses(self, poses: Mapping[str | int, ArrayLike] | None) -> None:
        copies = {node: np.array(pose, np.float64) for node, pose in (poses or {}).items()}
        for copy in copies.values():
            copy.flags.writeable = False
        settings = {**self._settings, "node_poses": copies}
        self._send_pose(settings)
        self._settings = settings

    def set_vertices(
        self, vertices: ArrayLike | None, normals: ArrayLike | None = None, *, mesh: int = 0
    ) -> None:
        """Gives a mesh other vertices, for this object alone; None gives it its own again.

        They stand for those of the `Mesh` that the model was made of, or for a file for those of
        `model.meshes()[mesh]`. Without `normals`, they are generated.
        """
        layouts = self._model._layouts
        if not 0 <= mesh < len(layouts):
            raise ArgumentError(f"there is no mesh {mesh}; the model has {len(layouts)}")
        at = layouts[mesh]
        if vertices is not None:
            vertices = select(checked("vertices", vertices, None, at.count, 3), at.kept)
            vertices = (vertices - at.origin if at.origin.any() else vertices).astype("f4", "C")
        if normals is not None:
            normals = select(checked("normals", normals, np.float32, at.count, 3), at.kept)
        self._core.set_vertices(at.mesh, at.part, vertices, normals)

    def _send_label(self, settings: dict[str, Any]) -> None:
        number, class_id = settings.get("id"), operator.index(settings.get("class_id", 0))
        if number is not None and not 0 < operator.index(number) < 2**32:
            raise ArgumentError(f"id is {number}, but must be from 1 to 2**32 - 1: 0 is nothing")
        if not 0 <= class_id < 2**32:
            raise ArgumentError(f"class_id is {class_id}, but must be from 0 to 2**32 - 1")
        self._core.set_label(int(number or 0), class_id)

    def _send_visible(self, settings: dict[str, Any]) -> None:
        self._core.set_visible(bool(settings["visible"]))

    def _send_material(self, settings: dict[str, Any]) -> None:
        color, metallic, roughness, transmission, emissive = values = [
            *map(settings.get, _OVERRIDES)
        ]
        self._core.set_material(
            sum(1 << bit for bit, value in enumerate(values) if value is not None),
            (0, 0, 0, 0) if color is None else linear_color("color", color),
            *(metallic or 0, roughness or 0, transmission or 0),
            (0, 0, 0) if emissive is None else linear_color("emissive", emissive)[:3],
        )

    def _send_pose(self, settings: dict[str, Any]) -> None:
        nodes = tuple(
            (self._node(node), by_columns("a node's pose", pose))
            for node, pose in settings.get("node_poses", {}).items()
        )
        self._core.set_pose(_core.options({key: settings.get(key) for key in _POSE}), nodes)

    def _node(self, node: str | int) -> int:
        index = self._model._node_indices.get(node, -1) if isinstance(node, str) else node
        if not 0 <= index < len(self._model.nodes):
            raise ArgumentError(f"{self._model.name}: there is no node {node!r}")
        return operator.index(index)

    def __repr__(self) -> str:
        return f"<rastrum.Object {self.name!r}, id {self.id}>"


class Scene(Renderer):
    """Objects and lights. A change costs nothing until the next frame.

    scene = rastrum.Scene()
    cup = scene.add("cup.glb", id=7)
    cup.pose = matrix
    frame = scene.render(camera=camera, depth=True, ids=True)

    Pixels do not depend on `threads`, which defaults to all cores.
    """

    _is_model = False

    def __init__(self, *, threads: int | None = None) -> None:
        super().__init__(_core.empty_scene(threads or 0), "scene")
        self._threads = threads
        self._objects: dict[int, Object] = {}  # by address, in the library's order
        self._ordered: tuple[Object, ...] | None = None  # the same, made when needed
        self._places: dict[int, int] | None = None  # by address, the index in that tuple
        self._poses = _Poses(b"")
        self._lights: tuple[Light, ...] = ()
        self._packed_lights: bytes | None = None
        self._models: WeakValueDictionary[object, Model] = WeakValueDictionary()
        self._textures: WeakValueDictionary[object, Texture] = WeakValueDictionary()

    def add(
        self,
        model: Model | Source,
        pose: ArrayLike | None = None,
        *,
        id: int | None = None,
        name: str | None = None,
        **attributes: Any,
    ) -> Object:
        """Places a `Model`, or anything that `load` takes. Further keywords set its attributes.

        Objects share a model's geometry and textures. So do those of equal arrays or bytes, and of
        a file that has not changed.
        """
        for key in attributes:
            if key != "node_poses" and not isinstance(getattr(Object, key, None), _Setting):
                raise TypeError(f"an object has no attribute {key!r} to set")
        model = model if isinstance(model, Model) else self._load(model)
        obj = Object(self._core.add(model._core), model, model.name if name is None else name)
        try:
            for key, value in {"pose": pose, "id": id, **attributes}.items():
                if value is not None:
                    setattr(obj, key, value)
        except BaseException:
            obj._core.remove()
            raise
        self._objects[obj._address] = obj
        self._forget_order()
        self._quick.clear()
        return obj

    def remove(self, obj: Object) -> None:
        """Takes an object out for good. To hide one for a while, set its `visible`."""
        if self._objects.get(obj._address) is not obj:
            raise ArgumentError("the object is not in this scene")
        obj._core.remove()
        del self._objects[obj._address]
        self._forget_order()

    def _forget_order(self) -> None:
        self._poses.is_whole = False
        self._ordered = self._places = None

    @property
    def objects(self) -> tuple[Object, ...]:
        """In the order in which they were added."""
        if self._ordered is None:
            self._ordered = tuple(self._objects.values())
        return self._ordered

    def set_poses(self, poses: ArrayLike) -> None:
        """Moves all of `objects` at once, by an array of shape (n, 4, 4)."""
        array = checked("poses", poses, np.float64, len(self._objects), 4, 4)
        data = array.transpose(0, 2, 1).tobytes()
        self._core.set_transforms(data)
        if self._poses.is_whole:
            self._poses.data = data
            return
        self._poses = _Poses(data, is_whole=True)
        for index, obj in enumerate(self._objects.values()):
            obj._pose = self._poses, index

    @property
    def lights(self) -> tuple[Light, ...]:
        """The scene's own. Assign a list to change them."""
        return self._lights

    @lights.setter
    def lights(self, lights: Iterable[Light]) -> None:
        lights = tuple(lights)
        self._packed_lights, self._lights = _light.pack(lights), lights

    def mark_previous(self) -> None:
        """Notes where all objects and their vertices are now. `flow` is measured from there."""
        self._core.mark_previous()

    def annotate(self, **options: Unpack[Options]) -> list[Annotation]:
        """The masks and boxes of each object that is in the view, even if others hide all of it.

        Give it the camera of the frame that it describes, or the same options.
        """
        values = self._split(options)[1]
        given = to_library(values, False)
        width, height = given.size
        visible = [obj for obj in self.objects if obj.visible]
        at_once = max(min(_LABEL_PIXELS // (width * height), len(visible)), 1)
        # The first layer holds the whole scene. The others are reused for objects drawn alone.
        ids = np.empty((1 + at_once, height, width), np.uint32)
        depth = np.empty(ids.shape, np.float32)
        self._draw(((given, 0),), {"ids": ids[:1], "depth": depth[:1]}, values)
        found = []
        for first in range(0, len(visible), at_once):
            some = visible[first : first + at_once]
            layers = slice(1, 1 + len(some))
            views = tuple((given, 0, None, obj._core) for obj in some)
            self._draw(views, {"ids": ids[layers], "depth": depth[layers]}, values)
            for layer, obj in enumerate(some, 1):
                found += annotation(obj, ids[layer], depth[layer], ids[0], depth[0])
        return found

    def _split(self, options: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
        outputs, values = split(options)
        if self._packed_lights:
            values.setdefault("lights", self._packed_lights)
        return outputs, values

    def _load(self, source: Source) -> Model:
        if hasattr(source, "read"):
            return load(source, threads=self._threads)
        key: object
        prepared = None
        if isinstance(source, str | os.PathLike):
            key = _file_identity(source)
        elif isinstance(source, bytes | bytearray | memoryview):
            key = hashlib.sha256(source).digest()
        else:
            prepared = prepare(to_meshes(source), self._textures)
            key = prepared.digest()
        model = self._models.get(key)
        if model is None and prepared:
            model = build(prepared, "model", self._threads)
        elif model is None:
            model = load(source, threads=self._threads)
        self._models[key] = model
        return model

    def _warn_of_image(self, address: int, image: int) -> None:
        if obj := self._objects.get(address):
            self._warn_once(obj.model._image_warning(image))

    def _places_of(self, addresses: NDArray[np.int64]) -> ArrayLike:
        places = self._places or {address: index for index, address in enumerate(self._objects)}
        self._places = places
        return [places.get(address, -1) for address in addresses.tolist()]

    def _hit(self, fields: dict[str, Any]) -> Hit:
        obj: Object = self.objects[fields["object"]]
        return obj.model._hit(fields, obj)

    def __repr__(self) -> str:
        return f"<rastrum.Scene of {len(self._objects)} objects>"


def _file_identity(path: str | os.PathLike[str]) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return object()  # loading will say why
    return os.path.abspath(path), status.st_ino, status.st_size, status.st_ctime_ns
