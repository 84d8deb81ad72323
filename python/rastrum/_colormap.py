"""Numbers as colours."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import rgba8
from ._errors import ArgumentError

Colormap = str | ArrayLike | Callable[[NDArray[np.float64]], ArrayLike]

LEVELS = 256
MISSING = (128, 128, 128, 255)

# Even samples of viridis and inferno, by Nathaniel Smith, Stéfan van der Walt and Eric Firing
# (CC0), and of Kenneth Moreland's cool to warm.
_STOPS = {
    "viridis": "440154 481769 472a7a 433d84 3d4e8a 355e8d 2e6d8e 297b8e 23898e "
    "1f978b 21a585 2eb37c 46c06f 65cb5e 89d548 b0dd2f d8e219 fde725",
    "inferno": "000004 0a0722 1e0c45 380962 510e6c 69166e 801f6c 982766 b0315b "
    "c63d4d d94d3d e9612b f47918 fa9407 fcb014 f8cd37 f2ea69 fcffa4",
    "coolwarm": "3b4cc0 4c66d6 5f7fe8 7396f5 88abfd 9dbdff b1cbfc c4d5f3 d5dbe5 "
    "e4d9d2 f0cdbb f6bea4 f7aa8c f39475 e97a5f dc5d4a ca3b37 b40426",
    "gray": "000000 ffffff",
}


def apply_colormap(
    values: ArrayLike,
    colormap: Colormap = "viridis",
    value_range: tuple[float, float] | None = None,
) -> NDArray[np.uint8]:
    """RGBA along a new last axis. NaN is grey.

    `colormap` is "viridis", "inferno", "coolwarm" or "gray", a list of evenly spaced colours, or a
    function such as Matplotlib's. Its ends are at `value_range`: by default, the finite values'.
    """
    places = fractions(values, value_range)
    levels = np.where(np.isnan(places), LEVELS, np.rint(places.clip(0, 1) * (LEVELS - 1)))
    colors: NDArray[np.uint8] = np.vstack([table(colormap), np.array(MISSING, np.uint8)])
    return colors[levels.astype(np.intp)]


def fractions(values: ArrayLike, value_range: tuple[float, float] | None) -> NDArray[np.float64]:
    """0 at the range's start, and 1 at its end."""
    array = np.asarray(values, np.float64)
    finite = array[np.isfinite(array)]
    if value_range is None:
        low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
        low, high = (low, high) if low < high else (low - abs(low) - 1, high + abs(high) + 1)
    else:
        low, high = value_range
    if low == high or not np.isfinite([low, high]).all():
        raise ArgumentError(
            f"value_range is {value_range}, but must be two finite, unequal numbers"
        )
    return (array - float(low)) / float(high - low)


def table(colormap: Colormap) -> NDArray[np.uint8]:
    """(LEVELS, 4)"""
    stops: Any = colormap
    if callable(colormap):
        stops = colormap(np.linspace(0, 1, LEVELS))
    elif isinstance(colormap, str):
        if colormap not in _STOPS:
            raise ArgumentError(f"colormap is {colormap!r}, but the names are {', '.join(_STOPS)}")
        stops = np.frombuffer(bytes.fromhex(_STOPS[colormap]), np.uint8).reshape(-1, 3)
    colors = rgba8("colormap", stops, None).astype(int)
    if not len(colors):
        raise ArgumentError("colormap needs at least one colour")
    below, remainder = np.divmod(np.arange(LEVELS) * (len(colors) - 1), LEVELS - 1)
    step = colors[np.minimum(below + 1, len(colors) - 1)] - colors[below]
    mixed: NDArray[np.float64] = np.rint(colors[below] + step * remainder[:, None] / (LEVELS - 1))
    return mixed.astype(np.uint8)
