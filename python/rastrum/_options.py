"""Spells the library's options as keywords. Their rules and messages are the library's."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Color, Size, color_bytes
from ._camera import Camera, options_through
from ._frame import OUTPUTS


class Options(TypedDict, total=False):
    """Keywords of `render`, `views` and `pick`, named like the command's. None is the default."""

    color: bool
    depth: bool
    normals: bool
    ids: bool
    camera_normals: bool
    normal_space: Literal["world", "camera"]

    size: Size
    style: Literal["pbr", "classic", "palette", "wire"]
    icon: bool
    background: Color | None
    shadow: bool
    fixed_lights: bool
    samples: Literal[1, 4]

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
_COLORS = ("background",)


def check_keys(options: Mapping[str, Any]) -> None:
    for key in options.keys() - _KEYS:
        close = difflib.get_close_matches(key, _KEYS, 1)
        raise TypeError(f"there is no option {key!r}" + (f"; try {close[0]!r}" if close else ""))


def split(options: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The names of the outputs that are wanted, and the rest in the library's terms."""
    check_keys(options)
    values = {key: value for key, value in options.items() if value is not None}
    outputs = [name for name in OUTPUTS if values.pop(name, name == "color")]
    if values.pop("camera_normals", False):
        values["normal_space"] = "camera"
    for key in _COLORS:
        if isinstance(values.get(key), tuple | list | np.ndarray):
            values[key] = color_bytes(key, values[key]).hex()
    return outputs, values


def to_library(values: dict[str, Any], is_model: bool) -> _core.Options:
    camera = values.get("camera")
    if not isinstance(camera, Camera):
        return _core.options(values)
    return options_through(camera, {**values, "camera": None}, is_model)


def describe() -> str:
    """The keywords, for `help`."""
    rows = [(name.replace("-", "_"), text) for name, text in _core.option_table()]
    lines = [f"{name:<16}{text.replace('--', '')}" for name, text in rows if name in _KEYS]
    return "\n        ".join(["", f"{', '.join(OUTPUTS)}: which arrays to draw (color)", *lines])
