"""Depth, flow and masks against rays that NumPy casts, with no code of the library."""

import json
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import COMMAND, code_blocks, run_examples

import rastrum
from rastrum import Camera

SIZE = 80, 60
K = np.array([(90, 4, 41.5), (0, 85, 28), (0, 0, 1)])


def rigid(random, spread, turn):
    """A rotation by Cayley's formula, and a translation."""
    skew = np.cross(np.eye(3), random.normal(size=3) * turn)
    matrix = np.eye(4)
    matrix[:3, :3] = np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew)
    matrix[:3, 3] = random.uniform(-spread, spread, 3)
    return matrix


def apply(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def pixel_rays(shift=(0, 0)):
    """In OpenCV's camera space, with a z of 1."""
    x, y = np.meshgrid(np.arange(SIZE[0]) + shift[0], np.arange(SIZE[1]) + shift[1])
    return np.stack([x, y, np.ones_like(x)], axis=2) @ np.linalg.inv(K).T


def cast(rays, triangles):
    """Möller and Trumbore's test, from the origin. The nearest depth, or infinity."""
    a, first, second = triangles[:, 0], *(triangles[:, 1:] - triangles[:, :1]).transpose(1, 0, 2)
    determinant = rays @ np.cross(second, first).T
    u = rays @ np.cross(second, -a).T / determinant
    v = rays @ np.cross(-a, first).T / determinant
    t = (second * np.cross(-a, first)).sum(axis=1) / determinant
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), t, np.inf).min(axis=2)


@pytest.mark.parametrize("seed", range(3))
def test_depth_positions_flow_and_masks_agree_with_rays(seed):
    random = np.random.default_rng(seed)
    meshes = [rastrum.box((1, 2, 0.7)), rastrum.sphere(0.8, segments=8)] * 3
    before = [rigid(random, 1.3, 1) @ np.diag([*random.uniform(0.7, 1.3, 3), 1]) for _ in meshes]
    after = [rigid(random, 0.2, 0.05) @ pose for pose in before]
    old_view, view = (rigid(random, 0.2, 0.03) for _ in range(2))
    old_view[2, 3] = view[2, 3] = 6
    old_camera, camera = (Camera.from_opencv(K, matrix, SIZE) for matrix in (old_view, view))

    scene = rastrum.Scene()
    for index, mesh in enumerate(meshes):  # they share ids in pairs
        scene.add(mesh, before[index], id=10 + index // 2, class_id=index)
    scene.mark_previous()
    scene.set_poses(after)
    outputs = dict.fromkeys(["depth", "ids", "classes", "positions", "flow"], True)
    frame = scene.render(camera=camera, previous_camera=old_camera, **outputs)

    placed = [
        apply(view @ pose, m.vertices)[m.faces] for m, pose in zip(meshes, after, strict=True)
    ]

    def depths(shift):
        return np.stack([cast(pixel_rays(shift), triangles) for triangles in placed])

    def same_for_rays_nearby(label):
        """Corners are snapped to a grid, so a ray that grazes an edge may go either way."""
        return np.all([label(nearby) == label(alone) for nearby in around], axis=0)

    alone, around = depths((0, 0)), [depths((x, y)) for x in (-0.02, 0.02) for y in (-0.02, 0.02)]
    nearest, seen = alone.argmin(axis=0), np.isfinite(alone).any(axis=0)
    sure = same_for_rays_nearby(
        lambda d: np.where(np.isfinite(d).any(axis=0), d.argmin(axis=0), -1)
    )
    assert sure.mean() > 0.98
    assert len(np.unique(nearest[seen])) > 3
    assert_array_equal(frame.ids[sure], np.where(seen, 10 + nearest // 2, 0)[sure])
    assert_array_equal(frame.classes[sure], np.where(seen, nearest, 0)[sure])

    hit = sure & seen
    bounds = np.stack([nearby.min(axis=0)[hit] for nearby in around])
    assert (frame.depth[hit] > bounds.min(axis=0) - 2e-3).all()
    assert (frame.depth[hit] < bounds.max(axis=0) + 2e-3).all()
    points = apply(np.linalg.inv(view), pixel_rays()[hit] * frame.depth[hit][:, None])
    assert_allclose(frame.positions[hit], points, atol=2e-3)

    points = apply(np.linalg.inv(view), pixel_rays()[hit] * alone.min(axis=0)[hit][:, None])
    back = np.stack([old_view @ a @ np.linalg.inv(b) for a, b in zip(before, after, strict=True)])
    old = np.einsum("nij,nj->ni", back[nearest[hit], :3], np.c_[points, np.ones(len(points))]) @ K.T
    flow = np.argwhere(hit)[:, ::-1] - old[:, :2] / old[:, 2:]
    assert np.abs(flow).max() > 1
    assert_allclose(frame.flow[hit], flow, atol=0.03)

    annotations = scene.annotate(camera=camera)
    assert [annotation.object for annotation in annotations] == list(scene.objects)
    sure_alone = same_for_rays_nearby(np.isfinite)
    for index, annotation in enumerate(annotations):
        assert_array_equal(annotation.mask[sure], (seen & (nearest == index))[sure])
        kept = sure_alone[index]
        assert_array_equal(annotation.whole_mask[kept], np.isfinite(alone[index])[kept])
        for box, mask in (
            (annotation.box, annotation.mask),
            (annotation.whole_box, annotation.whole_mask),
        ):
            places = np.argwhere(mask.T)
            assert box == ((*places.min(0), *(np.ptp(places, axis=0) + 1)) if len(places) else None)


def test_the_simulators_page_runs(tmp_path, monkeypatch):
    names = run_examples("simulation.md", tmp_path, monkeypatch)
    assert set(np.unique(names["frames"].ids)) == {0, 1, 2, 3, 4}
    assert names["moved"].flow.any()


def test_the_training_page_writes_masks_that_coco_can_read(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(COMMAND.parent), prepend=":")
    run_examples("training-sets.md", tmp_path, monkeypatch)
    coco = json.loads((tmp_path / "set/annotations.json").read_text())
    assert len(coco["annotations"]) > 2 * len(coco["images"]) > 0
    for entry in coco["annotations"]:
        counts, (height, width) = entry["segmentation"]["counts"], entry["segmentation"]["size"]
        mask = np.repeat(np.arange(len(counts)) % 2, counts).reshape(width, height)
        places = np.argwhere(mask)
        assert entry["area"] == len(places)
        assert entry["bbox"] == [*places.min(axis=0), *(np.ptp(places, axis=0) + 1)]
    (script,) = code_blocks("training-sets.md", "sh")
    subprocess.run(["sh", "-ec", script], check=True, capture_output=True)
    assert (tmp_path / "views/teapot.glb.transforms.json").exists()
