"""The C binding. Options arrive checked and in the library's own terms."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

VERSION: str
MAX_SIZE: int
DEFAULT_SIZE: int
DEFAULT_AZIMUTH: int

Array = NDArray[Any]
Point = tuple[float, float, float]

# pose (by columns), orthographic, fx, fy, cx, cy, near, far
CameraFields = tuple[bytes, bool, float, float, float, float, float, float]

# name, topology, positions, indices, normals, uvs, colours, texture, matrix, texture shape, colour,
# metallic, roughness, blend, unlit, origin, translation
MeshFields = tuple[Any, ...]

class Model:
    def describe(self) -> dict[str, list[Any]]: ...
    def bounds_and_objects(self, scene: int, /) -> tuple[tuple[Point, Point], dict[int, str]]: ...
    def draw(
        self, shot: dict[str, Any], /, *color_depth_normals_ids: Array | None
    ) -> tuple[CameraFields, bool, list[int]]: ...
    def pick(self, shot: dict[str, Any], pixels: Array, records: Array, /) -> None: ...

def load(
    name: bytes, data: Any, root: bytes, threads: int, limits: tuple[int, ...], /
) -> Model: ...
def build(name: bytes, meshes: tuple[MeshFields, ...], origin: Array, threads: int, /) -> Model: ...
def far_origin(low: Array, high: Array, /) -> Point | None: ...
def save_image(pixels: Array, path: bytes, quality: int, /) -> None: ...
def encode_image(pixels: Array, name: str, quality: int, /) -> bytes: ...
def save_movie(frames: Iterable[Array], path: bytes, fps: float, quality: int, /) -> None: ...
