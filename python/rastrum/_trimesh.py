"""Takes trimesh's objects by their attributes, so that the package does not depend on it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ._mesh import Mesh


def is_trimesh(source: object) -> bool:
    return any(kind.__module__ == "trimesh.parent" for kind in type(source).__mro__)


def to_meshes(source: Any) -> list[Mesh]:
    """From a Trimesh, a PointCloud, a Path3D, or a Scene of those."""
    if not hasattr(source, "graph"):
        return [_to_mesh(source)]
    meshes = {key: _to_mesh(geometry) for key, geometry in source.geometry.items()}
    placed = ((node, *source.graph[node]) for node in source.graph.nodes_geometry)
    return [replace(meshes[key], pose=pose, name=str(node)) for node, pose, key in placed]


def _to_mesh(geometry: Any) -> Mesh:
    if hasattr(geometry, "entities"):
        return Mesh(geometry.vertices, geometry.vertex_nodes)
    mesh = Mesh(geometry.vertices, getattr(geometry, "faces", None))
    visual = geometry.visual
    if visual.kind == "vertex" and len(visual.vertex_colors):
        return replace(mesh, vertex_colors=visual.vertex_colors)
    if visual.kind == "face":
        return replace(mesh, face_colors=visual.face_colors)
    return _with_material(mesh, visual) if visual.kind == "texture" else mesh


def _with_material(mesh: Mesh, visual: Any) -> Mesh:
    material = visual.material
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if image is None or visual.uv is None:
        return replace(mesh, color=material.main_color)
    opaque = getattr(material, "alphaMode", "BLEND") in (None, "OPAQUE")
    return replace(
        mesh,
        texture=np.asarray(image.convert("RGB" if opaque else "RGBA")),
        uvs=visual.uv[:, :2] * (1, -1) + (0, 1),  # trimesh counts v from the bottom
        color=getattr(material, "baseColorFactor", None),
    )
