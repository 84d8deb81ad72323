"""Checks what callers pass as arrays, colours and directions."""

import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._errors import ArgumentError

Path = str | os.PathLike[str]
Size = int | tuple[int, int]
Color = str | Sequence[float] | NDArray[Any]

_LINEAR: list[float] = np.frombuffer(_core.SRGB_TO_LINEAR, np.float32).tolist()


def checked(name: str, values: ArrayLike, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
    """A contiguous array of that shape, in which None stands for any length."""
    array = np.ascontiguousarray(values, dtype)
    if array.shape != shape and (
        array.ndim != len(shape)
        or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        lengths = ", ".join("n" if length is None else str(length) for length in shape)
        raise ArgumentError(f"{name} must have the shape ({lengths}), not {array.shape}")
    return array


def by_columns(name: str, matrix: ArrayLike) -> bytes:
    """A 4x4 matrix as the library stores it."""
    return checked(name, matrix, np.float64, 4, 4).tobytes("F")


def point(name: str, values: ArrayLike) -> tuple[float, float, float]:
    x, y, z = checked(name, values, np.float64, 3).tolist()
    return x, y, z


def direction(name: str, axis: str | ArrayLike) -> tuple[float, float, float]:
    """From three numbers, or an axis such as "+Z"."""
    if not isinstance(axis, str):
        return point(name, axis)
    if not re.fullmatch("[+-]?[xyzXYZ]", axis):
        raise ArgumentError(f"{name} is {axis!r}, but must be like '+Z' or '-Y'")
    sign = -1.0 if axis[0] == "-" else 1.0
    x, y, z = (sign if letter == axis[-1].lower() else 0.0 for letter in "xyz")
    return x, y, z


def _channels(name: str, values: ArrayLike, *shape: int | None) -> NDArray[Any]:
    array = np.asarray(values)
    array = checked(name, array, None, *shape, 4 if array.shape[-1:] == (4,) else 3)
    top = 1 if array.dtype.kind == "f" else 255
    if array.dtype != np.uint8 and (
        array.dtype.kind not in "fiu"
        or not (array.min(initial=0) > -1e-3 and array.max(initial=0) < top + 1e-3)
    ):
        raise ArgumentError(f"{name} must hold integers from 0 to 255, or floats from 0 to 1")
    return array


def _with_alpha(array: NDArray[Any], opaque: float) -> NDArray[Any]:
    if array.shape[-1] == 4:
        return array
    widened = np.full((*array.shape[:-1], 4), opaque, array.dtype)
    for channel in range(3):
        widened[..., channel] = array[..., channel]
    return widened


def rgba8(name: str, values: ArrayLike, *shape: int | None) -> NDArray[np.uint8]:
    """RGB or RGBA along a last axis after `shape`: integers to 255, or floats to 1."""
    array = _channels(name, values, *shape)
    if array.dtype.kind == "f":
        array = array * 255.0
        np.rint(array, out=array)
    return _with_alpha(array.astype(np.uint8, copy=False), 255)


def rgba_floats(name: str, values: ArrayLike, *shape: int | None) -> NDArray[np.float32]:
    """The same, as floats that lose nothing."""
    array = _channels(name, values, *shape)
    array = array.clip(0, 1) if array.dtype.kind == "f" else array / 255
    return _with_alpha(array.astype(np.float32), 1)


def _one_color(name: str, color: Color) -> NDArray[Any]:
    if isinstance(color, str):
        if not re.fullmatch("#?([0-9a-fA-F]{2}){3,4}", color):
            raise ArgumentError(f"{name} must be like '#ffffff' or '#20304080', not {color!r}")
        return np.frombuffer(bytes.fromhex(color.removeprefix("#")), np.uint8)
    array = np.asarray(color)
    if array.dtype.kind == "i" and array.size and array.max() == 1:
        raise ArgumentError(f"{name} is {color!r}, which is ambiguous: write 1.0 or 255 for full")
    return array


def color_bytes(name: str, color: Color) -> bytes:
    """Red, green, blue and alpha."""
    return rgba8(name, _one_color(name, color)).tobytes()


def linear_color(name: str, color: Color, already_linear: bool = False) -> tuple[float, ...]:
    """Red, green, blue and alpha."""
    if already_linear:
        return tuple(rgba_floats(name, _one_color(name, color)).tolist())
    red, green, blue, alpha = color_bytes(name, color)
    return _LINEAR[red], _LINEAR[green], _LINEAR[blue], alpha / 255
