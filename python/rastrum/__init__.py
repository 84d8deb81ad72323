"""Draws 3D models on the CPU, with the same pixels on every machine.

model = rastrum.load("chair.glb")
frame = model.render(size=(800, 600), azimuth=45, depth=True)
frame.save("chair.png")
frame.color, frame.depth, frame.camera

scene = rastrum.Scene()
chair = scene.add(model, id=1)
chair.pose = matrix
scene.render(camera=rastrum.Camera.look_at((2, 1, 3)), ids=True)
"""

from . import _core
from ._annotation import Annotation
from ._camera import Camera, load_cameras, save_cameras
from ._colormap import apply_colormap
from ._errors import (
    ArgumentError,
    Error,
    FileError,
    FormatError,
    LimitError,
    ModelWarning,
    UnsupportedError,
)
from ._frame import Frame, Frames, Hit
from ._images import Comparison, compare, contact_sheet, save_animation, save_image
from ._light import Light
from ._mesh import Mesh
from ._model import Animation, Limits, Model, Source, load, render
from ._options import Options
from ._scene import Object, Scene
from ._shapes import box, capsule, cylinder, plane, sphere

__version__ = _core.VERSION

__all__ = [
    "Animation",
    "Annotation",
    "ArgumentError",
    "Camera",
    "Comparison",
    "Error",
    "FileError",
    "FormatError",
    "Frame",
    "Frames",
    "Hit",
    "Light",
    "LimitError",
    "Limits",
    "Mesh",
    "Model",
    "ModelWarning",
    "Object",
    "Options",
    "Scene",
    "Source",
    "UnsupportedError",
    "apply_colormap",
    "box",
    "capsule",
    "compare",
    "contact_sheet",
    "cylinder",
    "load",
    "load_cameras",
    "plane",
    "render",
    "save_animation",
    "save_cameras",
    "save_image",
    "sphere",
]
