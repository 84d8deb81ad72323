"""The library's options as keywords. Their rules and messages are the library's."""

from __future__ import annotations

import difflib
import os
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _light
from ._arrays import Color, Path, Size, color_bytes
from ._camera import Camera, options_through
from ._frame import OUTPUTS
from ._light import Light


class Options(TypedDict, total=False):
    """Keywords of `render`, `views` and `pick`, named like the command's. None is the default."""

    color: bool | Color
    depth: bool
    normals: bool
    ids: bool
    classes: bool
    positions: bool
    shading_normals: bool
    albedo: bool
    roughness_metallic: bool
    flow: bool
    linear: bool
    camera_normals: bool
    normal_space: Literal["world", "camera"]

    size: Size
    style: Literal["pbr", "classic", "palette", "wire"]
    icon: bool
    background: Color | None
    background_bottom: Color | None
    background_image: Path | None
    metallic: float | None
    roughness: float | None
    transmission: float | None
    emissive: Color | None
    shadow: bool
    fixed_lights: bool
    samples: Literal[1, 4]
    supersample: int
    edges: bool
    edge_color: Color
    edge_width: float
    point_size: float
    depth_shading: bool

    environment: Path | None
    environment_strength: float
    environment_rotation: float
    skybox: bool
    skybox_blur: float
    lights: Iterable[Light] | None
    random_lights: int | None
    seed: int
    studio: bool
    ao: bool
    exposure: float
    tone_map: Literal["neutral", "aces", "linear"]

    normalize: bool
    margin: float
    elevations: tuple[float, float]
    up: str | None
    azimuth: float
    elevation: float
    fov: float
    ortho: bool
    hold: Literal["turntable", "animation", "both"] | None
    eye: ArrayLike | None
    target: ArrayLike | None
    camera: Camera | str | int | None

    scene: str | int | None
    animation: str | int | None
    time: float | None
    variant: str | int | None


_KEYS = Options.__optional_keys__
_COLORS = {"background", "background_bottom", "color", "edge_color", "emissive"}
_PATHS = {"background_image", "environment"}
_NEGATED = {"ao", "studio"}  # the library has no-ao and no-studio
_SPECIAL = {*_COLORS, *_PATHS, *_NEGATED, "camera_normals", "lights"}
_OWN_HELP = {
    "ao": "False turns ambient occlusion off",
    "studio": "False turns the studio off, so that only lights shine",
    "lights": "a list of Light; for a scene, in place of its own",
}


def check_keys(options: Mapping[str, Any]) -> None:
    for key in options.keys() - _KEYS:
        close = difflib.get_close_matches(key, _KEYS, 1)
        raise TypeError(f"there is no option {key!r}" + (f"; try {close[0]!r}" if close else ""))


def split(options: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The names of the outputs that are wanted, and the rest in the library's terms."""
    check_keys(options)
    values = {key: value for key, value in options.items() if value is not None}
    outputs = []
    if isinstance(values.get("color"), str | tuple | list | np.ndarray) or values.pop(
        "color", True
    ):
        outputs.append("color")
    outputs += [key for key in [*values] if key in OUTPUTS and key != "color" and values.pop(key)]
    for key in _SPECIAL.intersection(values):
        value = values.pop(key)
        if key in _COLORS:
            values[key] = value if isinstance(value, str) else color_bytes(key, value).hex()
        elif key in _PATHS:
            values[key] = os.fsencode(value)
        elif key in _NEGATED:
            values[f"no_{key}"] = not value
        elif key == "lights":
            values[key] = _light.pack(value)
        elif value:
            values["normal_space"] = "camera"
    return outputs, values


def to_library(values: dict[str, Any], is_model: bool) -> _core.Options:
    camera = values.get("camera")
    if not isinstance(camera, Camera):
        return _core.options(values)
    return options_through(camera, {**values, "camera": None}, is_model)


def describe() -> str:
    """The keywords, for `help`."""
    rows = [(name.replace("-", "_"), text) for name, text in _core.option_table()]
    rows = [row for row in rows if row[0] in _KEYS] + [*_OWN_HELP.items()]
    lines = textwrap.wrap(f"The arrays to draw, each if True: {', '.join(OUTPUTS)} (color).", 88)
    lines += [f"{name:<22}{text.replace('--', '')}" for name, text in rows]
    return "\n        ".join(["", *lines])
