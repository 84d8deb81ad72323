"""Draws 3D models on the CPU, with the same pixels on every machine.

model = rastrum.load("chair.glb")
frame = model.render(size=(800, 600), azimuth=45, depth=True)
frame.save("chair.png")
frame.color, frame.depth, frame.camera
"""

from . import _core
from ._camera import Camera
from ._errors import (
    ArgumentError,
    Error,
    FileError,
    FormatError,
    LimitError,
    ModelWarning,
    UnsupportedError,
)
from ._frame import Frame, Hit, save_animation
from ._mesh import Mesh
from ._model import Animation, Limits, Model, Source, load, render
from ._options import Options

__version__ = _core.VERSION

__all__ = [
    "Animation",
    "ArgumentError",
    "Camera",
    "Error",
    "FileError",
    "FormatError",
    "Frame",
    "Hit",
    "LimitError",
    "Limits",
    "Mesh",
    "Model",
    "ModelWarning",
    "Options",
    "Source",
    "UnsupportedError",
    "load",
    "render",
    "save_animation",
]
