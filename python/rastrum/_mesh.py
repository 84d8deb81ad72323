"""Geometry and a material, as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from numpy.typing import ArrayLike

from ._arrays import Color
from ._colormap import Colormap


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, lines or points with one material, for `load`, `render` or `Scene.add`.

    Colours are sRGB, with or without alpha: integers to 255, or floats to 1. `color`, the colours
    of vertices or faces, and the texture multiply. What is not given is as for an STL file: a
    light grey, half rough non-metal.

    vertices       (n, 3)
    faces          (m, 3) for triangles, (m, 2) for lines, or None for points.
    normals        (n, 3). Without them, gentle bends are smoothed and edges stay sharp.
    texture        (height, width, 3 or 4), top row first.
    uvs            (n, 2)
    uv_origin      The texture's corner at (0, 0): "top-left" as in glTF, or "bottom-left" as in
                   OpenGL, OBJ and trimesh.
    vertex_values, face_values
                   Numbers, shown through `colormap` over `value_range`; see `apply_colormap`.
    material       Factors of glTF's material, such as {"clearcoat": 1}. Its colours are linear.
    maps           Its further textures, such as {"normal": array, "metallic_roughness": array}.
    alpha_mode     "opaque", "mask" or "blend". By default it blends if a colour is not opaque.
    linear_colors  `color` and the colours of vertices and faces are linear, as in glTF.
    pose           4x4, from the mesh's coordinates to the model's: `pose[:3, 3]` is its place.
    """

    vertices: ArrayLike
    faces: ArrayLike | None = None
    _: KW_ONLY
    normals: ArrayLike | None = None
    color: Color | None = None
    vertex_colors: ArrayLike | None = None
    face_colors: ArrayLike | None = None
    texture: ArrayLike | None = None
    uvs: ArrayLike | None = None
    uv_origin: Literal["top-left", "bottom-left"] = "top-left"
    vertex_values: ArrayLike | None = None
    face_values: ArrayLike | None = None
    colormap: Colormap = "viridis"
    value_range: tuple[float, float] | None = None
    metallic: float | None = None
    roughness: float | None = None
    material: Mapping[str, float | Sequence[float]] | None = None
    maps: Mapping[str, ArrayLike] | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] | None = None
    linear_colors: bool = False
    double_sided: bool = True
    unlit: bool = False
    pose: ArrayLike | None = None
    name: str = ""
