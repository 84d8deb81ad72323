"""trimesh's objects look like the files that they came from."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import AWKWARD

import rastrum

trimesh = pytest.importorskip("trimesh")


@pytest.mark.parametrize("name", ["clean.ply", "ply-points.ply"])
def test_vertex_colors(name):
    geometry = trimesh.load(AWKWARD / name, process=False)
    assert_array_equal(rastrum.render(geometry), rastrum.render(AWKWARD / name))


def test_a_texture_is_the_right_way_up():
    path = AWKWARD / "clean-textured.obj"
    ours, wanted = (rastrum.render(s, style="classic").color for s in (trimesh.load(path), path))
    assert np.abs(ours.astype(int) - wanted).mean() < 0.5


def test_a_scene_keeps_places_names_and_face_colors():
    box = trimesh.creation.box()
    box.visual.face_colors = (255, 0, 0, 255)
    scene = trimesh.Scene()
    scene.add_geometry(box, "box", transform=trimesh.transformations.translation_matrix((3, 0, 0)))
    scene.add_geometry(trimesh.creation.icosphere(), "ball")
    line = trimesh.path.entities.Line([0, 1, 2])
    mast = trimesh.path.Path3D([line], [(0, 0, 0), (0, 2, 0), (0, 2, 3)], process=False)
    scene.add_geometry(mast, "mast")
    model = rastrum.load(scene)
    ids = {name: number for number, name in model.objects().items()}
    assert ids.keys() == {"box", "ball", "mast"}
    assert_allclose(model.bounds(), scene.bounds, atol=1e-6)
    frame = model.render(ids=True)
    red, green, _, _ = frame.color[frame.ids == ids["box"]].mean(axis=0)
    assert red > 2 * green


def test_a_gltf_material_keeps_its_linear_color_and_all_of_its_maps(tmp_path):
    def image(*color):
        return Image.fromarray(np.tile(np.uint8([[color], [color[::-1]]]), (4, 8, 1)).repeat(4, 0))

    ball = rastrum.sphere()
    material = trimesh.visual.material.PBRMaterial(
        baseColorFactor=(128, 64, 32, 255),
        metallicFactor=0.5,
        metallicRoughnessTexture=image(0, 90, 255),
        normalTexture=image(200, 128, 230),
        occlusionTexture=image(60, 0, 255),
        emissiveTexture=image(0, 0, 200),
        emissiveFactor=(0.5, 0.5, 0.5),
    )
    visual = trimesh.visual.TextureVisuals(ball.uvs, material)
    geometry = trimesh.Trimesh(ball.vertices, ball.faces, None, ball.normals, visual=visual)
    geometry.export(tmp_path / "ball.glb", include_normals=True)
    ours = rastrum.render(trimesh.load(tmp_path / "ball.glb"))
    assert rastrum.compare(ours, rastrum.render(tmp_path / "ball.glb")).psnr > 50
