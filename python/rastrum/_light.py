"""Lights of your own."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Color, linear_color, point
from ._errors import ArgumentError

_KINDS = ("directional", "point", "spot")  # rst_model_light_kind


@dataclass(frozen=True, eq=False)
class Light:
    """As in glTF, with a unit of the world taken for a metre.

    direction    In which a directional or spot light shines; by default down the up axis.
    position     Of a point or spot light.
    intensity    Lux if directional, else candela. A white matt surface under pi lux shows white.
    color        sRGB.
    range        Where it has faded to nothing; 0 is infinite.
    inner_angle, outer_angle
                 Degrees from a spot's axis, between which it fades.
    shadow       It casts shadows even without the option `shadow`.
    """

    kind: Literal["directional", "point", "spot"]
    _: KW_ONLY
    direction: ArrayLike | None = None
    position: ArrayLike = (0, 0, 0)
    intensity: float = math.pi
    color: Color = "#ffffff"
    range: float = 0.0
    inner_angle: float = 0.0
    outer_angle: float = 45.0
    shadow: bool = False


def pack(lights: Iterable[Light]) -> bytes:
    return _core.pack_lights(tuple(map(_to_fields, lights)))


def _to_fields(light: Light) -> tuple[Any, ...]:
    if light.kind not in _KINDS:
        raise ArgumentError(f"a light's kind is {light.kind!r}, not one of {', '.join(_KINDS)}")
    direction = (0, 0, 0) if light.direction is None else point("direction", light.direction)
    if light.direction is not None and not any(direction):
        raise ArgumentError("a light's direction is zero")
    return (
        _KINDS.index(light.kind),
        point("position", light.position),
        direction,
        linear_color("color", light.color)[:3],
        *(light.intensity, light.range),
        *(math.radians(light.inner_angle), math.radians(light.outer_angle), light.shadow),
    )
