"""Old School RuneScape's software rasterizer, exact to the bit: triangles, models and item icons.

model = palette.load("2426.dat")
pixels = palette.icon(palette.Item(model, distance=1200, pitch=280, outline=True))
palette.hash(pixels), palette.to_rgba(pixels)

Pixels are uint32 arrays of 0xAARRGGBB. <rastrum/palette.h> and <rastrum/classic_model.h> say what
each field means.
"""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Size, rgba8
from ._classic_arrays import integers, records
from ._errors import ArgumentError

_c = _core.classic

Pixels = NDArray[np.uint32]
Path = str | os.PathLike[str]

FLAT, FLAT_RGB, GOURAUD, TEXTURED = range(4)
NO_TEXTURE = 0xFFFF

# The library's own layouts, but with an index in place of each pointer.
TRIANGLE = np.dtype(
    {
        "names": ["x", "y", "shade", "fill", "alpha", "mapping"],
        "formats": ["3i4", "3i4", "3i4", "u1", "u1", "u4"],
        "offsets": [0, 12, 24, 36, 37, 40],
        "itemsize": _c.TRIANGLE_BYTES,
    },
    align=True,
)
MAPPING = np.dtype([("texture", "u4"), ("opaque", "u4"), ("points", "i4", (3, 3))], align=True)
SPAN = np.dtype(
    [
        *((name, "i4") for name in ("y", "left", "right", "shade", "shade_step")),
        ("uvw", "i4", 3),
        ("uvw_step", "i4", 3),
        ("texture", "u4"),
        ("opaque", "u4"),
        ("fill", "u1"),
        ("alpha", "u1"),
    ],
    align=True,
)
FACE = np.dtype(
    [
        ("corners", "u4", 3),
        ("texture_points", "u4", 3),
        ("color", "u2"),
        ("texture", "u2"),
        ("alpha", "u1"),
        ("priority", "u1"),
        ("type", "u1"),
    ],
    align=True,
)


@dataclass(eq=False)
class Model:
    """(n, 3) integer vertices, with y down and z away from the viewer, and an array of FACE."""

    vertices: NDArray[np.int32]
    faces: NDArray[Any]

    @classmethod
    def from_arrays(cls, vertices: ArrayLike, corners: ArrayLike, colors: ArrayLike) -> "Model":
        """Smooth, opaque faces without textures; `colors` is one index, or one for each face."""
        indices = integers("corners", corners, np.uint32, None, 3)
        faces = np.zeros(len(indices), FACE)
        faces["corners"] = faces["texture_points"] = indices
        each = np.full(len(faces), colors) if np.ndim(colors) == 0 else colors
        faces["color"] = integers("colors", each, np.uint16, len(faces))
        faces["texture"] = NO_TEXTURE
        return cls(integers("vertices", vertices, np.int32, None, 3), faces)


def load(source: Path | bytes) -> Model:
    """Reads a RuneScape model file in any of its four layouts, or its bytes."""
    if isinstance(source, str | os.PathLike):
        vertices, faces = _c.load_model(os.fsencode(source), None)
    else:
        vertices, faces = _c.load_model(b"", source)
    return Model(
        np.frombuffer(bytearray(vertices), np.int32).reshape(-1, 3),
        np.frombuffer(bytearray(faces), FACE),
    )


@dataclass(eq=False)
class Item:
    """A model as one item shows it. The fields are the options of `rastrum icon`."""

    model: Model
    _: KW_ONLY
    distance: int = 2000
    pitch: int = 0
    yaw: int = 0
    roll: int = 0
    shift: tuple[int, int] = (0, 0)
    outline: bool = False
    highlight: bool = False
    shadow: int = 0
    resize: tuple[int, int, int] = (128, 128, 128)
    ambient: int = 0
    contrast: int = 0
    light: tuple[int, int, int] = (-50, -10, -50)
    recolor: Sequence[tuple[int, int]] = ()
    retexture: Sequence[tuple[int, int]] = ()
    note_of: "Item | None" = None
    placeholder_of: "Item | None" = None


def _pairs(name: str, pairs: Sequence[tuple[int, int]]) -> NDArray[np.uint16] | bytes:
    return integers(name, pairs, np.uint16, None, 2) if len(pairs) else b""


def _fields(item: Item) -> tuple[Any, ...]:
    return (
        *(item.distance, item.pitch, item.yaw, item.roll, item.shift),
        *(item.outline, item.highlight, item.shadow),
        *(item.resize, item.ambient, item.contrast, item.light),
        integers("vertices", item.model.vertices, np.int32, None, 3),
        records("faces", item.model.faces, FACE),
        _pairs("recolor", item.recolor),
        _pairs("retexture", item.retexture),
    )


def _texels(textures: ArrayLike | None) -> Pixels | bytes:
    return b"" if textures is None else integers("textures", textures, np.uint32, None, 128, 128)


class Rasterizer:
    """A palette, and the state for drawing into `pixels`.

    Give a size for new, empty pixels, or a 2D uint32 array of your own. `textures` is the folder
    in which models find theirs. It starts at zoom 512, with low-res shading on.
    """

    def __init__(
        self,
        pixels: Size | Pixels = (36, 32),
        *,
        brightness: int = 8,
        textures: Path | None = None,
        threads: int = 0,
    ) -> None:
        if not isinstance(pixels, np.ndarray):
            width, height = integers("size", np.broadcast_to(pixels, 2), np.uint16, 2)
            pixels = np.zeros((height, width), np.uint32)
        elif pixels.dtype != np.uint32 or pixels.ndim != 2 or not pixels.flags.carray:
            raise ArgumentError("pixels must be a 2D uint32 array that is contiguous and writable")
        if not 6 <= brightness <= 10:
            raise ArgumentError(f"brightness is {brightness}, but must be from 6 to 10")
        self._pixels = pixels
        folder = os.fsencode(textures or "")
        self._core = _c.Rasterizer(pixels.shape, folder, brightness, threads, pixels)

    @property
    def pixels(self) -> Pixels:
        return self._pixels

    @property
    def center(self) -> tuple[int, int]:
        x, y = self._core.center()
        return x, y

    def set_region(self, left: int, top: int, right: int, bottom: int) -> None:
        self._core.set_region(left, top, right, bottom)

    def set_offset(self, x: int, y: int) -> None:
        self._core.set_offset(x, y)

    def set_zoom(self, zoom: int) -> None:
        self._core.set_zoom(zoom)

    def set_low_res(self, low_res: bool) -> None:
        self._core.set_low_res(bool(low_res))

    def set_texture(self, number: int, image: ArrayLike) -> None:
        """Gives models a texture, in place of any file: (height, width, 3 or 4), as in a PNG."""
        rgba = rgba8("image", image, None, None)
        (checked_number,) = integers("number", [number], np.uint16, 1)
        self._core.set_texture(int(checked_number), rgba.shape[:2], rgba)

    def _map(self, kind: str, name: str, values: ArrayLike) -> Pixels:
        word = np.int32 if kind == "c" else np.uint32
        words = integers(name, np.ravel(values), word, None).copy()
        self._core.map_colors(kind, words)
        return words.view(np.uint32).reshape(np.shape(values))

    def colors(self, indices: ArrayLike) -> Pixels:
        """The palette's entries, as 0xRRGGBB."""
        return self._map("c", "indices", indices)

    def brighten(self, rgb: ArrayLike) -> Pixels:
        """0xRRGGBB through the brightness curve, as is usual for texels."""
        return self._map("b", "rgb", rgb)

    def match(self, rgb: ArrayLike) -> Pixels:
        """Indices whose entries look like 0xRRGGBB."""
        return self._map("m", "rgb", rgb)

    def index_from_rgb(self, rgb: ArrayLike) -> Pixels:
        """The original's conversion, which washes out light colours."""
        return self._map("i", "rgb", rgb)

    def draw_triangles(
        self,
        triangles: NDArray[Any],
        mappings: NDArray[Any] | None = None,
        textures: ArrayLike | None = None,
    ) -> None:
        """Draws an array of TRIANGLE in order, on all threads.

        A textured one names one of `mappings`, an array of MAPPING, and that names one of
        `textures`: (n, 128, 128) texels of 0xRRGGBB.
        """
        self._core.draw_triangles(
            records("triangles", triangles, TRIANGLE),
            b"" if mappings is None else records("mappings", mappings, MAPPING),
            _texels(textures),
        )

    def draw_spans(self, spans: NDArray[Any], textures: ArrayLike | None = None) -> None:
        """Draws an array of SPAN in order, up to any that is refused."""
        self._core.draw_spans(records("spans", spans, SPAN), _texels(textures))

    def draw_model(
        self,
        model: Model | Item,
        translation: tuple[int, int, int],
        *,
        roll: int = 0,
        tilt: int = 0,
        yaw: int = 0,
        pitch: int = 0,
    ) -> None:
        """Lights a model and draws it around the centre. Of an item, the icon's view is unused."""
        placement = integers("the placement", [roll, tilt, yaw, *translation, pitch], np.int32, 7)
        self._core.draw_model(_fields(model if isinstance(model, Item) else Item(model)), placement)

    def draw_outline(self, rgb: int) -> None:
        self._core.draw_outline(rgb & 0xFFFFFF)

    def draw_shadow(self, rgb: int) -> None:
        self._core.draw_shadow(rgb & 0xFFFFFF)

    def icon(self, item: Item) -> Pixels:
        """A new (32, 36) icon, at this brightness; the game's item icons have 6."""
        inner = (item.note_of, item.placeholder_of)
        if any(other and (other.note_of or other.placeholder_of) for other in inner):
            raise ArgumentError("a note or placeholder cannot stand for another one")
        data = self._core.draw_icon(_fields(item), *(other and _fields(other) for other in inner))
        return np.frombuffer(data, np.uint32).reshape(32, 36)


def icon(item: Item, *, textures: Path | None = None, brightness: int = 6) -> Pixels:
    """An item's (32, 36) icon. For many, make one Rasterizer and call its `icon`."""
    return Rasterizer(brightness=brightness, textures=textures, threads=1).icon(item)


def hash(pixels: ArrayLike) -> str:
    """The 16 hexadecimal digits that `rastrum icon` prints."""
    return f"{_c.hash(integers('pixels', pixels, np.uint32, None, None)):016x}"


def to_rgba(pixels: ArrayLike) -> NDArray[np.uint8]:
    """(height, width, 4) bytes, as image libraries take them."""
    words = integers("pixels", pixels, np.uint32, None, None)
    return words[..., None].view(np.uint8).take([2, 1, 0, 3], axis=-1)


def from_rgba(image: ArrayLike) -> Pixels:
    """The reverse, also from RGB. Wholly transparent pixels become 0."""
    rgba = rgba8("image", image, None, None)
    words = rgba.take([2, 1, 0, 3], axis=-1).view(np.uint32)[..., 0]
    words[rgba[..., 3] == 0] = 0
    return words
