"""The options of a picture, and their translation into the fields of an rst_shot."""

import difflib
import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Color, Size, checked, one_color, width_and_height
from ._camera import Camera
from ._errors import ArgumentError


class Options(TypedDict, total=False):
    """Keywords of `render`, `views` and `pick`, named like the command's. None is the default."""

    color: bool
    depth: bool
    normals: bool
    ids: bool
    camera_normals: bool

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


Shot = dict[str, Any]
Names = Mapping[str, Sequence[str]]

_KEYS = Options.__optional_keys__
_WORDS = {
    "style": {"pbr": 0, "classic": 1, "palette": 2, "wire": 3},
    "up": {"+x": 1, "-x": 2, "+y": 3, "-y": 4, "+z": 5, "-z": 6, "x": 1, "y": 3, "z": 5},
    "hold": {"turntable": 1, "animation": 2, "both": 3},
}
_AIM_LOOK, _AIM_MODEL, _AIM_CAMERA = 1, 2, 3
_SET_BY_CAMERA = {"azimuth", "elevation", "fov", "ortho", "eye", "target"}
_SPECIAL = {*_WORDS, "background", "eye", "target", "camera", "scene", "animation", "variant"}


def check_keys(options: Mapping[str, Any]) -> None:
    for key in options.keys() - _KEYS:
        close = difflib.get_close_matches(key, _KEYS, 1)
        raise TypeError(f"there is no option {key!r}" + (f"; try {close[0]!r}" if close else ""))


def find(owner: str, names: Names, kind: str, wanted: str | int) -> int:
    """The index of a scene, animation, variant or camera, given by name or by number."""
    known = names[kind]
    if isinstance(wanted, str):
        if wanted in known:
            return known.index(wanted)
    elif 0 <= operator.index(wanted) < len(known):
        return wanted
    raise ArgumentError(f"{owner}: there is no {kind} {wanted!r}; the model has {known or 'none'}")


def to_shot(owner: str, names: Names, options: Mapping[str, Any]) -> Shot:
    """The result still holds the keys that choose outputs."""
    check_keys(options)
    shot = {key: value for key, value in options.items() if value is not None}
    if "size" in shot:
        shot["width"], shot["height"] = width_and_height(shot.pop("size"))
    if not _SPECIAL.isdisjoint(shot):
        _translate_words(shot)
        _translate_aim(owner, names, shot)
        for kind in ("scene", "animation", "variant"):
            if kind in shot:
                shot[kind] = find(owner, names, kind, shot[kind])
    if shot.get("icon") and shot.get("style") != _WORDS["style"]["palette"]:
        raise ArgumentError("icon goes only with the palette style")
    if "time" in shot:
        shot.setdefault("animation", 0)
    shot.setdefault("width", _core.DEFAULT_SIZE)
    shot.setdefault("height", _core.DEFAULT_SIZE)
    return shot


def _translate_words(shot: Shot) -> None:
    for key in _WORDS.keys() & shot.keys():
        word = str(shot[key]).lower()
        if word not in _WORDS[key]:
            raise ArgumentError(f"{key} must be one of {', '.join(_WORDS[key])}, not {shot[key]!r}")
        shot[key] = _WORDS[key][word]
    if "background" in shot:
        rgba = one_color("background", shot["background"])
        shot["background"] = int.from_bytes(rgba[3:] + rgba[:3], "big")


def _translate_aim(owner: str, names: Names, shot: Shot) -> None:
    if "eye" in shot and ("azimuth" in shot or "elevation" in shot):
        raise ArgumentError("eye leaves no room for azimuth or elevation")
    for key in ("eye", "target"):
        if key in shot:
            shot[key] = tuple(checked(key, shot[key], np.float64, 3))
            shot["aim"] = _AIM_LOOK
    if "camera" not in shot:
        return
    if clashes := _SET_BY_CAMERA.intersection(shot):
        raise ArgumentError(f"camera sets the whole view, so {min(clashes)} may not")
    camera = shot.pop("camera")
    if not isinstance(camera, Camera):
        shot.update(aim=_AIM_MODEL, model_camera=find(owner, names, "camera", camera))
        return
    if "width" in shot:
        camera = camera.resized((shot["width"], shot["height"]))
    shot["width"], shot["height"] = width_and_height(camera.size)
    pose = checked("a camera's pose", camera.pose, np.float64, 4, 4).tobytes("F")
    lens = camera.fx, camera.fy, camera.cx, camera.cy
    shot.update(aim=_AIM_CAMERA, camera=(pose, camera.ortho, *lens, camera.near, camera.far))
