"""The library's results, as exceptions and warnings."""

import inspect
import warnings


class Error(Exception):
    """What Rastrum's own exceptions derive from. The message names the file and the cause."""


class ArgumentError(Error, ValueError):
    """An option or an array is not valid."""


class LimitError(Error):
    """The input is larger than a limit allows."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class FormatError(Error):
    """A file is damaged, or holds nothing to draw."""


class UnsupportedError(Error):
    """A format or a required extension that Rastrum does not handle."""


class ModelWarning(UserWarning):
    """A picture lacks something, such as a texture that is missing."""


_BY_RESULT = (
    Error,
    ArgumentError,
    MemoryError,
    LimitError,
    FileError,
    FormatError,
    UnsupportedError,
)


def from_result(result: int, name: bytes | None, message: bytes) -> Exception:
    """The exception for an rst_result. The binding calls it."""
    text = name + b": " + message if name else message
    error: Exception = _BY_RESULT[result](text.decode(errors="backslashreplace"))
    return error


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    level, caller = 1, inspect.currentframe()
    while caller and caller.f_globals.get("__package__") == __package__:
        level, caller = level + 1, caller.f_back
    warnings.warn(message, ModelWarning, stacklevel=level)
