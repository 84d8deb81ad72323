"""Arrays, against files and against geometry that is known."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import AWKWARD

import rastrum
from rastrum import Mesh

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


def test_uvs_start_at_the_stated_corner():
    texture = np.repeat([[(255, 0, 0)], [(0, 0, 255)]], 8, axis=0)
    for origin, top in ("top-left", (0, 0, 255)), ("bottom-left", (255, 0, 0)):
        mesh = Mesh(SQUARE, HALVES, texture=texture, uvs=SQUARE[:, :2] / 2 + 0.5, uv_origin=origin)
        assert_allclose(rastrum.render(replace(mesh, unlit=True), **FRONT).color[17, 32, :3], top)


def test_values_pass_through_the_colors_between_their_ends():
    red, green, blue = np.eye(3, dtype=int) * 255
    mesh = Mesh(SQUARE, HALVES, vertex_values=SQUARE[:, 0], colormap=[red, green, blue], unlit=True)
    row = rastrum.render(mesh, **FRONT).color[32, :, :3]
    assert_allclose(row[[3, 32, 60]], [red, green, blue], atol=12)
    colors = rastrum.apply_colormap([0, 5, 10, 99, np.nan], "gray", (0, 10))
    assert_array_equal(colors[:, 0], [0, 128, 255, 255, 128])
    faces = rastrum.render(Mesh(SQUARE, HALVES, face_values=[3, 7], unlit=True), **FRONT).color
    assert_allclose(faces[[46, 17], [46, 17], :3], [(0x44, 1, 0x54), (0xFD, 0xE7, 0x25)], atol=1)


def test_a_texture_is_kept_once_however_many_meshes_have_it():
    texture = np.full((8, 8, 3), 0.5)
    meshes = [rastrum.box(texture=texture, pose=moved(2 * i, 0, 0)) for i in range(40)]
    assert len(rastrum.load(meshes).info()["images"]) == 1
    scene = rastrum.Scene()
    assert len({id(scene.add(mesh).model._textures[0]) for mesh in meshes}) == 1
    texture[-1, -1] = 1
    assert scene.add(meshes[0]).model._textures != scene.objects[0].model._textures


@pytest.mark.parametrize(
    ("mesh", "half", "volume"),
    [
        (rastrum.box((1, 2, 3)), (0.5, 1, 1.5), 6),
        (rastrum.sphere(2), (2, 2, 2), 4 / 3 * np.pi * 8),
        (rastrum.capsule(1, 3, up="+Z"), (1, 1, 2.5), np.pi * (3 + 4 / 3)),
        (rastrum.cylinder(1, 3, up="-X"), (1.5, 1, 1), np.pi * 3),
        (rastrum.plane((2, 4), up="+Z"), (1, 2, 0), 0),
    ],
)
def test_shapes_have_their_size_and_volume_and_face_outward(mesh, half, volume):
    assert_allclose(rastrum.load(mesh).bounds(), [np.negative(half), half], atol=1e-6)
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(volume, rel=0.01)
    outward = np.cross(b - a, c - a)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    assert ((mesh.normals[mesh.faces] * outward[:, None]).sum(axis=2) > 0.99).all()


def test_a_model_gives_its_triangles_where_it_draws_them():
    model = rastrum.load([Mesh(BLOCK, FACES, pose=moved(5, 0, 0) * (-1, 1, 1, 1)), Mesh(SQUARE)])
    wanted = BLOCK[FACES[:, ::-1]] * (-1, 1, 1) + (5, 0, 0)
    assert_allclose(model.vertices[model.faces], wanted)
    assert_array_equal(rastrum.load(model.meshes()).bounds(), model.bounds())
    cube = rastrum.load(Mesh(model.vertices, model.faces))
    fitted = rastrum.load(Mesh(cube.vertices, cube.faces, pose=cube.unit_cube_pose()))
    assert_allclose(fitted.bounds(), [(-0.5, -0.375, -0.25), (0.5, 0.375, 0.25)])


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
        (Mesh(SQUARE, HALVES, roughness=np.nan), "roughness is nan, but must be from 0 to 1"),
        (Mesh(SQUARE, HALVES, material={"gloss": 1}), "no factor 'gloss'"),
        (Mesh(SQUARE, HALVES, texture=np.zeros((0, 4, 3)), uvs=SQUARE[:, :2]), "texture is 4x0"),
        (Mesh(SQUARE, HALVES, vertex_values=[1, 2, 3, 4], colormap="jet"), "viridis"),
        ([], "at least one mesh"),
    ],
)
def test_bad_arrays_are_refused(mesh, text):
    with pytest.raises(rastrum.Error, match=text):
        rastrum.render(mesh)
