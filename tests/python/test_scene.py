"""Scenes that change, against scenes that are built afresh."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import TEAPOT, write_show
from test_meshes import BLOCK, FACES, moved

import rastrum
from rastrum import Camera, Mesh

VIEW = {"camera": Camera.look_at((2, 3, 9), size=(96, 64), fov=40), "depth": True, "ids": True}


def assert_same(frame, wanted):
    for name in "color", "depth", "ids":
        assert_array_equal(getattr(frame, name), getattr(wanted, name))


def test_one_object_looks_like_its_model():
    scene = rastrum.Scene(threads=1)
    scene.add(TEAPOT)
    assert_same(*(x.render(depth=True, ids=True) for x in (scene, rastrum.load(TEAPOT))))


def test_a_changed_scene_equals_one_built_afresh(tmp_path):
    random = np.random.default_rng(5)
    show, ball = rastrum.load(write_show(tmp_path)), rastrum.load(rastrum.sphere())
    choices = {
        "pose": lambda: moved(*random.uniform(-2, 2, 3)) * (*random.uniform(0.5, 2, 3), 1),
        "visible": lambda: random.random() < 0.7,
        "id": lambda: random.integers(1, 2**32),
        "color": lambda: random.uniform(0.3, 1, 4),
        "roughness": random.random,
        "time": random.random,
    }
    scene = rastrum.Scene()
    scene.add(rastrum.plane(4))
    for _ in range(25):
        scene.add([show, ball][random.integers(2)], choices["pose"]())
        for key in random.choice(list(choices), 4):
            setattr(random.choice(scene.objects[1:]), key, choices[key]())
        if random.random() < 0.6:
            scene.remove(random.choice(scene.objects[1:]))
        fresh = rastrum.Scene()
        for thing in scene.objects:
            fresh.add(thing.model, **{key: getattr(thing, key) for key in choices})
        assert_same(scene.render(**VIEW), fresh.render(**VIEW))


def test_all_poses_come_from_one_array_and_picking_follows():
    scene = rastrum.Scene()
    first, second = (scene.add(rastrum.box(), id=number) for number in (7, 9))
    assert first.model is second.model
    x, y, _ = VIEW["camera"].project((2, 0, 0))
    for poses, seen in (
        ([moved(2, 0, 0), moved(-2, 0, 0)], first),
        ([np.eye(4), moved(2, 0, 0)], second),
    ):
        scene.set_poses(poses)
        assert_array_equal(second.pose, poses[1])
        hit = scene.pick(x, y, **VIEW)
        assert hit.object is seen
        assert hit.id == seen.id == scene.render(**VIEW).ids[int(y), int(x)]
        assert np.abs(hit.position - (2, 0, 0)).max() == pytest.approx(0.5)
    first.pose = moved(0, 9, 0)
    assert_array_equal([first.pose, second.pose], [moved(0, 9, 0), poses[1]])
    scene.set_poses(poses)
    assert_array_equal(first.pose, poses[0])
    assert scene.pick_many([(x, y), (0, 0)], **VIEW)["object"].tolist() == [1, -1]


def test_node_poses_and_vertices_move_one_object_alone(tmp_path):
    show = rastrum.load(write_show(tmp_path))
    scene = rastrum.Scene()
    thing = scene.add(show, node_poses={"Rising": moved(0, 0.5, 0)})
    assert_same(scene.render(**VIEW), show.render(time=1, **VIEW))
    scene.remove(thing)

    unused = np.vstack([(9, 9, 9), BLOCK])
    block = Mesh(unused, FACES + 1, face_colors=np.full((len(FACES), 3), 0.5))
    bent, _ = scene.add(block), scene.add(block, moved(-4, 0, 0))
    before = scene.render(**VIEW)
    bent.set_vertices(unused * (0.5, -1, 1) * (1, 1, -1))
    fresh = rastrum.Scene()
    fresh.add(Mesh(unused * (0.5, -1, -1), block.faces, face_colors=block.face_colors))
    fresh.add(block, moved(-4, 0, 0))
    assert_same(scene.render(**VIEW), fresh.render(**VIEW))
    bent.set_vertices(None)
    assert_same(scene.render(**VIEW), before)


def test_many_cameras_fill_stacked_arrays_or_the_callers():
    scene = rastrum.Scene(threads=3)
    scene.add(TEAPOT, rastrum.load(TEAPOT).unit_cube_pose())
    cameras = Camera.on_sphere(7, 2.5, size=(48, 32))
    depth = np.empty((7, 32, 48), np.float32)
    frames = scene.render_many(cameras, ids=True, out={"depth": depth})
    assert frames.depth is depth
    assert frames.color.shape == (7, 32, 48, 4)
    for camera, frame in zip(cameras, frames, strict=True):
        assert_same(frame, scene.render(camera=camera, depth=True, ids=True))
        assert_allclose(frame.camera.pose, camera.pose)
    assert scene.render(camera=cameras[0], out=frames[1]).depth.base is depth
    assert_array_equal(depth[1], depth[0])
    for out in (
        {"depth": depth[0]},
        {"depth": depth.astype(float)},
        {"depth": depth, "ids": depth.view("u4")},
    ):
        with pytest.raises(rastrum.ArgumentError, match="in out"):
            scene.render_many(cameras, out=out)


def test_a_camera_may_see_nothing():
    scene = rastrum.Scene()
    assert scene.render(**VIEW).blank
    thing = scene.add(rastrum.box(), visible=False)
    assert not scene.render(**VIEW).ids.any()
    assert scene.pick(48, 32, **VIEW) is None
    with pytest.raises(rastrum.FormatError, match="nothing is visible"):
        scene.render()
    thing.visible = True
    assert not scene.render(**VIEW).blank


@pytest.mark.parametrize(
    ("key", "value", "text"),
    [
        ("pose", moved(1, 2, 3).T, "affine|last row"),
        ("pose", moved(np.nan, 0, 0), "finite"),
        ("id", 0, "0 is nothing"),
        ("roughness", np.nan, "roughness"),
        ("animation", "Run", "no animation 'Run'"),
        ("node_poses", {"Arm": np.eye(4)}, "no node 'Arm'"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(key, value, text):
    scene = rastrum.Scene()
    thing = scene.add(rastrum.box())
    before = scene.render(**VIEW)
    with pytest.raises(rastrum.ArgumentError, match=text):
        setattr(thing, key, value)
    with pytest.raises(rastrum.ArgumentError, match=text):
        scene.add(rastrum.sphere(2), **{key: value})
    assert_same(scene.render(**VIEW), before)


def test_a_scene_keeps_a_model_only_while_it_shows_it():
    scene = rastrum.Scene()
    thing = scene.add(TEAPOT)
    model = weakref.ref(thing.model)
    scene.render(size=16)
    scene.remove(thing)
    with pytest.raises(rastrum.ArgumentError, match="removed"):
        thing.visible = True
    del thing
    gc.collect()
    assert model() is None


def test_picks_follow_objects_that_come_and_go():
    scene = rastrum.Scene()
    first, second = scene.add(rastrum.box(), moved(-3, 0, 0)), scene.add(rastrum.box())
    pixel = VIEW["camera"].project((0, 0, 0))[:2]

    def picked():
        (record,) = scene.pick_many([pixel], camera=VIEW["camera"])
        return record["object"], scene.pick(*pixel, camera=VIEW["camera"]).object

    assert picked() == (1, second)
    scene.remove(first)
    assert picked() == (0, second)
    larger = scene.add(rastrum.box(2))
    assert picked() == (1, larger)


def test_meshes_share_a_model_only_while_their_arrays_are_equal():
    scene, ball = rastrum.Scene(), rastrum.sphere()
    first = scene.add(ball)
    assert scene.add(rastrum.sphere()).model is first.model
    ball.vertices[600, 0] += 0.01
    assert scene.add(ball).model is not first.model


def test_coco_runs_spell_the_mask_by_columns():
    scene = rastrum.Scene()
    scene.add(rastrum.box(2), id=1)
    scene.add(rastrum.sphere(), moved(0.8, 0.8, 2), id=2)
    ids = scene.render(**VIEW).ids
    hidden, _ = scene.annotate(camera=VIEW["camera"])
    counts = hidden.to_coco(1, 1)["segmentation"]["counts"]
    decoded = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(ids.shape, order="F")
    assert_array_equal(decoded, ids == 1)
    assert hidden.area < hidden.whole_area
