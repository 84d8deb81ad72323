"""rastrum.classic against the conformance vectors, to the bit."""

from pathlib import Path

import numpy as np
import pytest

import rastrum
from rastrum import classic

VECTORS = Path(__file__).parents[1] / "data/camera.txt"
TOPOLOGIES = {3: "list", 4: "strip", 5: "fan"}


class Inputs:
    def __init__(self, text):
        self.words = np.array([int(word, 16) for word in text.split()], np.uint32)

    def ints(self, count):
        taken, self.words = self.words[:count], self.words[count:]
        return taken

    def int(self):
        return int(self.ints(1)[0])

    def floats(self, *shape):
        return self.ints(np.prod(shape)).view(np.float32).reshape(shape)

    def matrix(self):
        return self.floats(4, 4).T

    def faces(self):
        topology = TOPOLOGIES.get(self.int(), "unknown")
        return self.ints(self.int()), topology


def hit(found):
    if isinstance(found, classic.Hit):
        return [1, np.float32(found.distance), found.face]
    return [0, np.float32("inf")] if found is None else [1, np.float32(found)]


def unproject(i):
    view, projection, window, depths = i.matrix(), i.matrix(), i.floats(4), i.floats(2)
    points = classic.world_to_window(i.floats(i.int(), 3), view, projection, window, depths)
    return [0] if points is None else [1, points]


def project(i):
    flat_map = i.matrix(), i.floats(4), i.floats(4)
    return [classic.flat_to_window(i.floats(i.int(), 3), *flat_map)]


def static_pick(i):
    found = classic.pick(i.floats(3), i.floats(3), i.floats(i.int(), 3), *i.faces())
    return hit(found) + [0] * (found is None)


def skinned_pick(i):
    ray, bones = i.floats(2, 3), i.floats(i.int(), 4, 4).transpose(0, 2, 1)
    vertices = i.floats(i.int(), 11)
    found = classic.pick_skinned(
        *ray,
        vertices[:, :3],
        *i.faces(),
        bones=bones,
        bone_indices=vertices.view(np.uint32)[:, 3:7],
        weights=vertices.view(np.uint32)[:, 7:],
    )
    return hit(found) + [0] * (found is None)


def decal_uv(i):
    flat_map, flags = (i.matrix(), i.floats(4), i.floats(4)), i.ints(2)
    corners, uv = i.floats(4, 3), i.floats(4, 2)
    snapped = classic.decal_uv(uv, corners, i.ints(2), *flat_map)
    return [0, uv] if snapped is None or not flags[1] else [1, snapped]


CALLS = {
    "mul4": lambda i: [classic.concat(i.matrix(), i.matrix()).T],
    "perspective": lambda i: [classic.perspective(*i.floats(4)).T],
    "ortho": lambda i: [classic.orthographic(*i.floats(6)).T],
    "lookat1": lambda i: [classic.look_at(*i.floats(3, 3)).T],
    "lookat2": lambda i: [classic.look_at(*i.floats(3, 3), left_handed=True).T],
    "corners": lambda i: [classic.frustum_corners(i.matrix(), i.matrix())],
    "aabb": lambda i: [classic.frustum_bounds(i.matrix(), i.matrix())],
    "planes": lambda i: [classic.frustum_planes(i.matrix())],
    "in_frustum": lambda i: [
        classic.frustum_contains(i.floats(6, 4), i.floats(1, 3), *i.floats(1))
    ],
    "point_hash": lambda i: [classic.clip_codes(i.matrix(), i.floats(1, 3))],
    "quant": lambda i: [classic.quantize(i.floats(1))],
    "ray_sphere": lambda i: hit(classic.ray_sphere(*i.floats(3, 3), *i.floats(1))),
    "ray_triangle": lambda i: hit(classic.ray_triangle(*i.floats(2, 3), i.floats(3, 3))),
    **{call.__name__: call for call in (unproject, project, static_pick, skinned_pick, decal_uv)},
}


def bits(values):
    array = np.ravel(values)
    if array.dtype != np.float32:
        return array.astype(np.uint32)
    return np.where(np.isnan(array), 0x7FC00000, array.view(np.uint32))


@pytest.mark.parametrize("name", CALLS)
def test_the_conformance_vectors(name):
    lines = [line for line in VECTORS.read_text().splitlines() if line.startswith(name + " ")]
    assert lines
    for line in lines:
        inputs, outputs = line.removeprefix(name).split(" = ")
        if outputs == "invalid":
            with pytest.raises(rastrum.ArgumentError):
                CALLS[name](Inputs(inputs))
        else:
            found = np.concatenate([bits(values) for values in CALLS[name](Inputs(inputs))])
            assert found.tolist() == Inputs(outputs).words.tolist(), line


def test_resampling_takes_the_element_above_and_to_the_left():
    image = np.arange(12, dtype=np.uint16).reshape(3, 4)
    assert classic.resample(image, (2, 6)).tolist() == image[:, ::2].repeat(2, 0).tolist()
    with pytest.raises(rastrum.ArgumentError, match="2 or 4 bytes"):
        classic.resample(image.astype(np.uint8), (2, 2))
