"""Arrays and cameras, against files and against geometry that is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import AWKWARD

import rastrum
from rastrum import Camera, Mesh

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
HALVES = [(0, 1, 2), (0, 2, 3)]
FRONT = {"azimuth": 0, "elevation": 0, "ortho": True, "size": 64}

_PLY = (AWKWARD / "clean.ply").read_text().split("end_header\n")[1].splitlines()
BLOCK, COLORS = np.hsplit(np.loadtxt(_PLY[:12]), 2)
FACES = np.loadtxt(_PLY[12:], int)[:, 1:]


def moved(x, y, z):
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def share_that_differs(a, b):
    return (np.abs(np.asarray(a, int) - np.asarray(b, int)).max(axis=2) > 2).mean()


def test_arrays_give_the_pixels_of_the_same_file():
    wanted = rastrum.render(AWKWARD / "clean.ply").color
    for vertices, faces, colors in [
        (BLOCK, FACES, COLORS.astype(np.uint8)),
        (BLOCK.tolist(), FACES.tolist(), COLORS / 255),
        (np.asfortranarray(BLOCK, ">f4"), FACES.astype(np.int8), COLORS.astype(int)),
    ]:
        assert_array_equal(rastrum.render(Mesh(vertices, faces, vertex_colors=colors)), wanted)
    plain = rastrum.render(AWKWARD / "clean.obj")
    assert_array_equal(rastrum.render(Mesh(BLOCK, FACES)).color, plain.color)


def test_a_model_keeps_its_own_copy():
    vertices = BLOCK.astype(np.float32)
    model = rastrum.load(Mesh(vertices, FACES))
    vertices[:] = 0
    assert_array_equal(model.render(), rastrum.render(Mesh(BLOCK, FACES)))


def test_map_coordinates_stay_exact():
    far = np.array([512_345.678, 5_432_109.876, 321.5])
    near = rastrum.render(Mesh(BLOCK / 8, FACES))
    for mesh in Mesh(BLOCK / 8 + far, FACES), Mesh(BLOCK / 8, FACES, pose=moved(*far)):
        model = rastrum.load(mesh)
        assert share_that_differs(model.render(), near) < 0.005
        assert_allclose(model.bounds() - far, [(0, 0, 0), (0.5, 0.375, 0.25)], atol=1e-6)


def test_vertices_that_are_unused_or_not_finite_do_not_count():
    wanted = rastrum.render(Mesh(BLOCK, FACES))
    extra = np.vstack([BLOCK, [(900, 0, 0), (np.nan, 0, 0), (0, np.inf, 0)]])
    assert_array_equal(rastrum.render(Mesh(extra, FACES)), wanted)
    assert_array_equal(rastrum.render(Mesh(extra, [*FACES, (0, 13, 14)])), wanted)
    assert_array_equal(rastrum.render(Mesh(np.delete(extra, 12, 0))), rastrum.render(Mesh(BLOCK)))


def test_unlit_colors_come_back_as_given():
    def corners(**paint):
        color = rastrum.render(Mesh(SQUARE, HALVES, unlit=True, **paint), **FRONT).color
        return color[[17, 46], [17, 46]].astype(int)  # top left and bottom right

    orange, blue = (255, 128, 10, 255), (0, 40, 200, 255)
    assert_array_equal(corners(color="#ff800a"), [orange, orange])
    assert_array_equal(corners(face_colors=[blue, orange]), [orange, blue])
    assert_allclose(corners(color=(255, 128, 10, 100)), [(255, 128, 10, 100)] * 2, atol=1)
    texture = np.zeros((16, 32, 4), np.uint8) + np.uint8(blue)
    texture[:8, :16] = orange
    uvs = [(0, 1), (1, 1), (1, 0), (0, 0)]
    assert_allclose(corners(texture=texture[..., :3], uvs=uvs), [orange, blue], atol=1)


def test_meshes_are_numbered_named_and_placed():
    turned = moved(3, 0, -1)
    turned[:3, :3] = [(0, -1, 0), (2, 0, 0), (0, 0, 1)]
    model = rastrum.load([Mesh(SQUARE, HALVES), Mesh(SQUARE + 1, HALVES, pose=turned, name="tall")])
    assert model.objects() == {1: "", 2: "tall"}
    assert_array_equal(model.bounds(), [(-1, -1, 0), (3, 4, 0)])
    hit = model.pick(50, 10, **FRONT)
    assert (hit.id, hit.name, hit.triangle) == (2, "tall", 0)


def test_lines_and_points_are_drawn():
    outline = rastrum.render(Mesh(SQUARE, [(0, 1), (1, 2), (2, 3), (3, 0)]), **FRONT).color[..., 3]
    assert outline[32, :8].any()
    assert not outline[8:56, 8:56].any()
    dots = rastrum.render(Mesh(SQUARE), **FRONT).color[..., 3]
    assert dots[:8, :8].any()
    assert not dots[32].any()


@pytest.mark.parametrize(
    ("mesh", "text"),
    [
        (Mesh(SQUARE[:, :2]), r"vertices must have the shape \(n, 3\), not \(4, 2\)"),
        (Mesh(SQUARE, [(0, 1, 4)]), "holds 4, but there are 4"),
        (Mesh(SQUARE, [(0, 1, -1)]), "holds -1"),
        (Mesh(SQUARE, [(0, 1, 2**32)]), "holds 4294967296"),
        (Mesh(SQUARE, [(0, 1, 2.5)]), "integers"),
        (Mesh(SQUARE, [(0, 1, 2, 3)]), "faces must have the shape"),
        (Mesh(SQUARE, np.zeros((0, 3), int)), "no geometry"),
        (Mesh(np.zeros((0, 3))), "no geometry"),
        (Mesh(SQUARE, HALVES, normals=SQUARE[:3]), "normals must have the shape"),
        (Mesh(SQUARE, HALVES, vertex_colors=np.full((4, 3), 200.0)), "floats from 0 to 1"),
        (Mesh(SQUARE, HALVES, texture=np.zeros((2, 2, 3))), "needs uvs"),
        (Mesh(SQUARE, HALVES, pose=moved(1, 2, 3).T), "last row"),
        ([], "at least one mesh"),
    ],
)
def test_bad_arrays_are_refused(mesh, text):
    with pytest.raises(rastrum.Error, match=text):
        rastrum.render(mesh)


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
    k = np.array([(300, 0, 70.25), (0, 280, 55), (0, 0, 1)])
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
