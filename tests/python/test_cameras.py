"""Cameras, against OpenCV's formulas, geometry that is known, and the command."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import command_pixels, write_show
from test_meshes import BLOCK, FACES, HALVES, SQUARE, moved, share_that_differs

import rastrum
from rastrum import Camera, Mesh


@pytest.mark.parametrize("ortho", [False, True])
def test_depth_and_camera_put_pixels_back_on_the_surface(ortho):
    model = rastrum.load(Mesh(SQUARE, HALVES, pose=moved(5, 6, 7)))
    frame = model.render(size=(200, 150), depth=True, ortho=ortho)
    points = frame.camera.unproject(frame.depth)
    assert np.isnan(points[frame.depth == 0]).all()
    points = points[frame.depth > 0]
    assert_allclose(points[:, 2], 7, atol=1e-3)
    assert_allclose([points.min(0), points.max(0)], model.bounds(), atol=0.02)
    assert_array_equal(model.render(camera=frame.camera), frame)
    larger = model.render(size=(400, 300), ortho=ortho)
    assert share_that_differs(model.render(camera=frame.camera, size=(400, 300)), larger) < 0.001


def test_opencv_projects_onto_the_same_pixels():
    k = np.array([(300, 25, 70.25), (0, 280, 55), (0, 0, 1)])
    extrinsics = np.array([(0.8, 0, 0.6, -2), (0, 1, 0, -1), (-0.6, 0, 0.8, 12)])
    camera = Camera.from_opencv(k, extrinsics, (160, 120))
    assert_allclose(camera.to_opencv()[0], k)
    assert_allclose(camera.to_opencv()[1][:3], extrinsics, atol=1e-12)
    hit = rastrum.load(Mesh(BLOCK, FACES)).pick(70, 45, camera=camera)
    projected = k @ extrinsics @ (*hit.position, 1)
    assert_allclose(projected / hit.depth, (70, 45, 1), atol=1e-3)


def test_a_field_of_view_is_vertical():
    camera = Camera.from_fov(moved(0, 0, 2), (200, 100), 90)
    ids = rastrum.render(Mesh(SQUARE, HALVES), camera=camera, ids=True).ids
    wanted = np.zeros((100, 200))
    wanted[25:75, 75:125] = 1
    assert_array_equal(ids, wanted)


def test_a_skewed_lens_draws_where_it_projects_and_cuts_at_near_and_far():
    k = np.array([(200, 30, 60), (0, 180, 50), (0, 0, 1)])
    places = np.array([(-0.1, 0.15, 1), (0.3, -0.4, 2), (0, 0, 4)])
    scene = rastrum.Scene()
    for number, place in enumerate(places, 1):
        scene.add(rastrum.sphere(0.03 * place[2]), moved(*place), id=number)
    ids = scene.render(camera=Camera.from_opencv(k, np.eye(4), (128, 96)), ids=True).ids
    for number, place in enumerate(places, 1):
        row, column = np.argwhere(ids == number).mean(axis=0)
        assert_allclose((column, row, 1), k @ place / place[2], atol=0.25)
    cut = Camera.from_opencv(k, np.eye(4), (128, 96), near=1.5, far=3)
    assert set(np.unique(scene.render(camera=cut, ids=True).ids)) == {0, 2}


def test_looking_at_a_point_is_like_eye_and_target():
    model = rastrum.load(Mesh(BLOCK, FACES))
    for eye in (9, 5, 7), (1, 1, 12):
        camera = Camera.look_at(eye, (1, 1, 1), "+Z", size=64, fov=40)
        wanted = model.render(eye=eye, target=(1, 1, 1), up="+Z", size=64, fov=40).camera
        assert_allclose(camera.pose, wanted.pose, atol=1e-12)
        assert_allclose(camera.project([(1, 1, 1)])[0, :2], (32, 32))


def test_cameras_on_a_sphere_depend_on_the_seed_alone():
    def eyes(count, seed):
        cameras = Camera.on_sphere(count, 2, (1, 0, 0), "+Z", seed=seed, elevations=(30, 60))
        return np.array([camera.pose[:3, 3] for camera in cameras]) - (1, 0, 0)

    assert_allclose(np.linalg.norm(eyes(50, 1), axis=1), 2)
    assert 1 <= eyes(50, 1)[:, 2].min() < eyes(50, 1)[:, 2].max() <= 3**0.5
    assert_array_equal(eyes(5, 1), eyes(50, 1)[:5])
    assert not np.isin(eyes(5, 2), eyes(5, 1)).any()


@pytest.mark.parametrize("size", [None, 48])
@pytest.mark.parametrize(
    "entry",
    [
        {"azimuth": 70, "name": "side", "width": 40, "height": 30},
        {"eye": [1, 1, 6], "fov": 50, "ortho": True, "time": 1},
        {"camera_to_world": moved(0, 1, 5).tolist(), "fx": 60},
        {
            "camera_to_world": moved(0, 1, 5).tolist(),
            "fx": 60,
            "width": 50,
            "height": 40,
            "time": 1,
        },
    ],
)
def test_any_camera_of_the_command_gives_its_pixels(tmp_path, entry, size):
    path = write_show(tmp_path)
    (tmp_path / "c.json").write_text(json.dumps(entry))
    words = ["--cameras", tmp_path / "c.json", *(["--size", size] if size else [])]
    wanted = command_pixels(tmp_path, path, *words)
    assert_array_equal(rastrum.render(path, camera=Camera.from_dict(entry), size=size), wanted)
    (loaded,) = rastrum.load_cameras(tmp_path / "c.json", size=size)
    assert_array_equal(rastrum.render(path, camera=loaded), wanted)


@pytest.mark.parametrize("form", ["rastrum", "nerf"])
def test_saved_cameras_come_back_to_the_bit(tmp_path, form):
    cameras = [*Camera.on_sphere(2, 3, size=(40, 30)), Camera.look_at((1, 2, 3), fov=70)]
    rastrum.save_cameras(tmp_path / "c.json", cameras, format=form, images="abc")
    again = rastrum.load_cameras(tmp_path / "c.json")
    assert [camera.to_dict() for camera in again] == [camera.to_dict() for camera in cameras]
    with pytest.raises(rastrum.FormatError, match='"azimut" is unknown'):
        Camera.from_dict({"azimut": 3})
