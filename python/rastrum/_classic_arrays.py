"""Checks the integer arrays of the exact paths, where a value that is cut off would go unseen."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import checked
from ._errors import ArgumentError


def integers(name: str, values: ArrayLike, dtype: type[Any], *shape: int | None) -> NDArray[Any]:
    """A contiguous, aligned array of that type and shape, with the very same values."""
    array = np.asarray(values)
    limits = np.iinfo(dtype)
    converts = array.dtype != dtype and array.size > 0
    if converts and (
        array.dtype.kind not in "iu" or array.min() < limits.min or array.max() > limits.max
    ):
        raise ArgumentError(f"{name} must hold integers from {limits.min} to {limits.max}")
    return np.require(checked(name, array, dtype, *shape), requirements="A")


def records(name: str, values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A contiguous, aligned list of records, which is `values` itself where it can be."""
    if not isinstance(values, np.ndarray) or values.dtype != dtype or values.ndim > 1:
        raise ArgumentError(f"{name} must be a 1D array whose dtype is {name.upper()[:-1]}")
    return np.require(np.atleast_1d(values), requirements=["C", "A"])
