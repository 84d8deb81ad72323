"""Takes trimesh's objects by their attributes, so that the package does not depend on it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._mesh import Mesh

_MAPS = {
    "metallic_roughness": "metallicRoughnessTexture",
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
}
_FACTORS = {"emissive": "emissiveFactor", "alpha_cutoff": "alphaCutoff"}

# Each image becomes an array once, however many materials have it.
_Pixels = dict[int, NDArray[np.uint8]]


def is_trimesh(source: object) -> bool:
    return any(kind.__module__ == "trimesh.parent" for kind in type(source).__mro__)


def to_meshes(source: Any, pixels: _Pixels) -> list[Mesh]:
    """From a Trimesh, a PointCloud, a Path3D, or a Scene of those."""
    if not hasattr(source, "graph"):
        return [_to_mesh(source, pixels)]
    meshes = {key: _to_mesh(geometry, pixels) for key, geometry in source.geometry.items()}
    placed = ((node, *source.graph[node]) for node in source.graph.nodes_geometry)
    return [replace(meshes[key], pose=pose, name=str(node)) for node, pose, key in placed]


def _to_mesh(geometry: Any, pixels: _Pixels) -> Mesh:
    if hasattr(geometry, "entities"):
        return Mesh(geometry.vertices, geometry.vertex_nodes)
    from_gltf = "from_gltf_primitive" in geometry.metadata
    # trimesh keeps a file's normals in its cache, and would otherwise smooth every edge.
    normals = geometry._cache["vertex_normals"] if from_gltf else None
    faces = getattr(geometry, "faces", None)
    mesh = Mesh(geometry.vertices, faces, normals=normals, linear_colors=from_gltf)
    visual = geometry.visual
    if visual.kind == "vertex" and len(visual.vertex_colors):
        return replace(mesh, vertex_colors=visual.vertex_colors)
    if visual.kind == "face":
        return replace(mesh, face_colors=visual.face_colors)
    if visual.kind != "texture":
        return mesh
    if visual.uv is not None:
        mesh = replace(mesh, uvs=visual.uv[:, :2], uv_origin="bottom-left")
    if hasattr(visual.material, "baseColorFactor"):
        return _with_gltf_material(mesh, visual, pixels)
    texture = _array(mesh, getattr(visual.material, "image", None), pixels)
    color = visual.material.main_color if texture is None else None
    return replace(mesh, texture=texture, color=color, linear_colors=False)


def _array(mesh: Mesh, image: Any, pixels: _Pixels) -> NDArray[np.uint8] | None:
    if image is None or mesh.uvs is None:
        return None
    if id(image) not in pixels:
        pixels[id(image)] = np.asarray(image.convert("RGBA"))
    return pixels[id(image)]


def _with_gltf_material(mesh: Mesh, visual: Any, pixels: _Pixels) -> Mesh:
    """What is not set has glTF's default, as in the file that trimesh would write."""
    material = visual.material
    maps = {name: _array(mesh, getattr(material, key), pixels) for name, key in _MAPS.items()}
    factors = {name: getattr(material, key) for name, key in _FACTORS.items()}
    colors = getattr(visual, "vertex_attributes", {}).get("color")
    if colors is not None and colors.dtype.kind == "u":
        colors = colors / np.iinfo(colors.dtype).max
    return replace(
        mesh,
        color="#ffffff" if material.baseColorFactor is None else material.baseColorFactor,
        vertex_colors=colors,
        linear_colors=True,
        texture=_array(mesh, material.baseColorTexture, pixels),
        metallic=1 if material.metallicFactor is None else material.metallicFactor,
        roughness=1 if material.roughnessFactor is None else material.roughnessFactor,
        material={name: value for name, value in factors.items() if value is not None},
        maps={name: array for name, array in maps.items() if array is not None},
        alpha_mode=material.alphaMode.lower() if material.alphaMode else "opaque",
    )
