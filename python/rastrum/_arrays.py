"""Checks what callers pass as arrays, sizes and colours."""

import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._errors import ArgumentError

Size = int | tuple[int, int]
Color = str | Sequence[float] | NDArray[Any]


def checked(name: str, values: ArrayLike, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
    """A contiguous array of that shape, in which None stands for any length."""
    array = np.ascontiguousarray(values, dtype)
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        lengths = ", ".join("n" if length is None else str(length) for length in shape)
        raise ArgumentError(f"{name} must have the shape ({lengths}), not {array.shape}")
    return array


def width_and_height(size: Size) -> tuple[int, int]:
    sides: Any = size if hasattr(size, "__len__") else (size, size)
    if len(sides) != 2 or not (1 <= sides[0] <= _core.MAX_SIZE and 1 <= sides[1] <= _core.MAX_SIZE):
        raise ArgumentError(
            f"size must be a number or (width, height), from 1 to {_core.MAX_SIZE}, not {size!r}"
        )
    return operator.index(sides[0]), operator.index(sides[1])


def rgba8(name: str, values: ArrayLike, *shape: int | None) -> NDArray[np.uint8]:
    """RGB or RGBA along a last axis after `shape`: integers to 255, or floats to 1."""
    array = np.asarray(values)
    array = checked(name, array, None, *shape, 4 if array.shape[-1:] == (4,) else 3)
    if array.dtype != np.uint8:
        top = 1 if array.dtype.kind == "f" else 255
        if array.dtype.kind not in "fiu" or not np.all((array > -1e-3) & (array < top + 1e-3)):
            raise ArgumentError(f"{name} must hold integers from 0 to 255, or floats from 0 to 1")
        array = (np.rint(array * 255.0) if top == 1 else array).astype(np.uint8)
    if array.shape[-1] == 3:
        array = np.concatenate([array, np.full((*array.shape[:-1], 1), 255, np.uint8)], axis=-1)
    return array


def one_color(name: str, color: Color) -> bytes:
    """Red, green, blue and alpha."""
    if isinstance(color, str):
        if not re.fullmatch("#?([0-9a-fA-F]{2}){3,4}", color):
            raise ArgumentError(f"{name} must be like '#ffffff' or '#20304080', not {color!r}")
        return bytes.fromhex(color.removeprefix("#").ljust(8, "f"))
    array = np.asarray(color)
    if array.dtype.kind == "i" and array.size and array.max() == 1:
        raise ArgumentError(f"{name} is {color!r}, which is ambiguous: write 1.0 or 255 for full")
    return rgba8(name, array).tobytes()
