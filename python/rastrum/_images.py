"""Pictures: comparison, contact sheets, and saving, as in the command."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Color, Path, color_bytes, rgba8
from ._errors import ArgumentError


@dataclass(frozen=True, eq=False)
class Comparison:
    """A pixel's difference is the largest among alpha and the colours times alpha.

    different  How many of the `pixels` differ by more than the tolerance.
    largest    The largest difference, from 0 to 255.
    psnr       In dB; infinite for equal pictures.
    marks      A pale copy of the first picture: red past the tolerance, yellow within it.
    """

    pixels: int
    different: int
    largest: int
    psnr: float
    marks: NDArray[np.uint8] = field(repr=False)


def compare(a: ArrayLike | Path, b: ArrayLike | Path, *, tolerance: int = 0) -> Comparison:
    """Compares two pictures of one size: frames, arrays or files."""
    first, second = _pixels(a), _pixels(b)
    marks = np.empty_like(first)
    return Comparison(*_core.compare_images(first, second, marks, tolerance), marks)


def contact_sheet(
    pictures: Iterable[ArrayLike | Path],
    *,
    columns: int | None = None,
    background: Color = "#00000000",
) -> NDArray[np.uint8]:
    """Lays out pictures of one size row by row, about square by default.

    `background` fills a gap in the last row.
    """
    arrays = tuple(map(_pixels, pictures))
    if len({array.shape for array in arrays}) != 1:
        raise ArgumentError("a sheet needs at least one picture, and all of one size")
    rgba = color_bytes("background", background)
    argb = int.from_bytes(rgba[3:] + rgba[:3], "big")
    return _from_bytes(*_core.contact_sheet(arrays, arrays[0].shape[1::-1], columns or 0, argb))


def save_image(path: Path, pixels: ArrayLike, *, quality: int | None = None) -> None:
    """Writes (height, width, 3 or 4) sRGB colours, as `Frame.save` does."""
    array = _pixels(pixels)
    _core.save_output("color", array, array.shape[1::-1], os.fsencode(path), quality or 0, 0)


def save_animation(
    path: Path, frames: Iterable[ArrayLike | Path], *, fps: float = 25, quality: int | None = None
) -> None:
    """Writes frames, arrays or files of one size as a looping WebP, lossless by default.

    Each is encoded as it comes, so `frames` may be a generator of any length.
    """
    if not os.fspath(path).lower().endswith(".webp"):
        raise ArgumentError(f"{os.fspath(path)}: an animation's name must end in .webp")
    _core.save_movie(map(_pixels, frames), os.fsencode(path), fps, quality or 0)


def _pixels(picture: ArrayLike | Path) -> NDArray[np.uint8]:
    if isinstance(picture, str | os.PathLike):
        return _from_bytes(*_core.load_image(os.fsencode(picture)))
    return rgba8("a picture", picture, None, None)


def _from_bytes(pixels: bytes, height: int, width: int) -> NDArray[np.uint8]:
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4).copy()
