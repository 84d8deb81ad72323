"""Files give what the command gives."""

import io
import json
import os
import pickle
import pydoc
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support import AWKWARD, TEAPOT, command_pixels, read_exr, run_command, run_examples, write_show

import rastrum


@pytest.fixture(scope="module")
def teapot():
    return rastrum.load(TEAPOT)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ""),
        ({"size": (97, 64), "samples": 1}, "--size 97x64 --samples 1"),
        ({"style": "classic", "background": "#20304080"}, "--style classic --background 20304080"),
        ({"style": "wire", "background": (255, 128, 0)}, "--style wire --background ff8000"),
        ({"style": "palette", "icon": True}, "--style palette --icon"),
        ({"icon": True}, "--icon"),
        ({"color": "#c04020", "metallic": 1, "ao": False}, "--color c04020 --metallic 1 --no-ao"),
        (
            {"background": "ffffff", "background_bottom": (0, 0, 64)},
            "--background ffffff --background-bottom 000040",
        ),
        (
            {"random_lights": 2, "seed": 5, "studio": False},
            "--random-lights 2 --seed 5 --no-studio",
        ),
        ({"normalize": True, "eye": (1, 1, 2), "edges": True}, "--normalize --eye 1,1,2 --edges"),
        ({"shadow": True, "background": (1.0, 1.0, 1.0)}, "--shadow --background ffffff"),
        ({"azimuth": 200, "fixed_lights": True}, "--azimuth 200 --fixed-lights"),
        ({"up": "-X", "elevation": -40, "fov": 70}, "--up -X --elevation -40 --fov 70"),
        ({"eye": (3, 4, 9), "ortho": True}, "--eye 3,4,9 --ortho"),
        ({"target": np.array([0, 1, 0]), "eye": None}, "--target 0,1,0"),
    ],
)
def test_options_give_the_commands_pixels(teapot, tmp_path, options, words):
    wanted = command_pixels(tmp_path, TEAPOT, *words.split())
    assert_array_equal(teapot.render(**options).color, wanted)


def test_lights_and_pictures_are_the_commands_and_last_for_one_call(teapot, tmp_path):
    plain = teapot.render(size=48).color
    for name, color in ("sky.png", (40, 90, 255)), ("wall.png", (200, 10, 10)):
        rastrum.save_image(tmp_path / name, np.full((8, 16, 3), color))
    spot = rastrum.Light("spot", position=(0, 1, 0), intensity=9, color="ffc080", outer_angle=20)
    files = {"environment": tmp_path / "sky.png", "background_image": tmp_path / "wall.png"}
    frame = teapot.render(size=48, lights=[spot, rastrum.Light("directional")], **files)
    words = [f"--{key.replace('_', '-')}={path}" for key, path in files.items()]
    words += [
        "--light=spot position=0,1,0 intensity=9 color=ffc080 outer=20",
        "--light=directional",
    ]
    assert_array_equal(frame, command_pixels(tmp_path, TEAPOT, "--size=48", *words))
    assert_array_equal(frame.color[0, 0], (200, 10, 10, 255))
    assert not np.array_equal(frame, teapot.render(size=48, **files))
    teapot.render(size=48, normalize=True)
    assert_array_equal(teapot.render(size=48), plain)
    rastrum.save_image(tmp_path / "wall.png", np.full((2, 2, 3), 77))
    assert_array_equal(teapot.render(size=48, **files).color[0, 0], (77, 77, 77, 255))


def test_a_light_shines_down_the_up_axis_and_no_light_is_a_warning(tmp_path):
    path = AWKWARD / "clean.stl"
    model, scene = rastrum.load(path), rastrum.Scene()
    scene.add(model)
    down = model.render(studio=False, lights=[rastrum.Light("directional", direction=(0, 0, -1))])
    assert_array_equal(scene.render(studio=False, lights=[rastrum.Light("directional")]), down)
    assert_array_equal(command_pixels(tmp_path, path, "--no-studio", "--light=directional"), down)
    with pytest.warns(rastrum.ModelWarning, match="there is no light"):
        model.render(studio=False, size=16)
    assert "no light" in run_command("render", path, "-o", tmp_path / "a.png", "--no-studio").stderr
    with pytest.raises(rastrum.ArgumentError, match="intensity"):
        scene.lights = [rastrum.Light("point", intensity=-1)]


def test_depth_in_16_bits_and_openexr_hold_the_values(teapot, tmp_path):
    frame = teapot.render(size=(40, 37), depth=True, linear=True)
    frame.save(tmp_path / "depth.png", "depth", depth_scale=10_000)
    assert_allclose(Image.open(tmp_path / "depth.png"), frame.depth * 10_000, atol=0.51)
    with pytest.raises(rastrum.LimitError, match="16 bits"):
        frame.encode("png", "depth", depth_scale=1e6)
    words = (
        "--size=40x37",
        "--depth",
        tmp_path / "d.png",
        "--depth-scale=1e4",
        "-o",
        tmp_path / "c.exr",
    )
    assert run_command("render", TEAPOT, *words).returncode == 0
    assert (tmp_path / "d.png").read_bytes() == (tmp_path / "depth.png").read_bytes()
    assert_array_equal(read_exr((tmp_path / "c.exr").read_bytes(), 37, 40), frame.linear[..., ::-1])
    assert_array_equal(read_exr(frame.encode("exr", "depth"), 37, 40)[..., 0], frame.depth)


@pytest.mark.parametrize(
    "options",
    [
        {"scene": "Lone"},
        {"scene": 1},
        {"time": 1.5},
        {"animation": "Lift", "time": 0.5},
        {"variant": "Red"},
        {"camera": "Front"},
        {"camera": 0},
    ],
)
def test_names_and_numbers_choose_like_the_command(tmp_path, options):
    path = write_show(tmp_path)
    pixels = rastrum.render(path, **options).color
    assert_array_equal(
        pixels, command_pixels(tmp_path, path, *(f"--{k}={v}" for k, v in options.items()))
    )
    assert not np.array_equal(pixels, rastrum.render(path).color)


def test_a_model_tells_what_it_holds(tmp_path):
    model = rastrum.load(write_show(tmp_path))
    assert (model.scenes, model.cameras, model.variants) == (("Pair", "Lone"), ("Front",), ("Red",))
    assert model.animations == (("Lift", 2.0),)
    assert model.objects() == {1: "Rising", 2: "Sail"}
    assert model.objects("Lone") == {1: "Sail"}
    assert_array_equal(model.bounds(), [[-1.5, 0, 0], [1, 1, 0]])
    assert set(np.unique(model.render(ids=True).ids)) == {0, 1, 2}


def test_every_kind_of_source_gives_the_same(teapot, tmp_path):
    data = TEAPOT.read_bytes()
    odd_name = shutil.copy(TEAPOT, tmp_path / os.fsdecode(b"caf\xe9 \xe2\x9d\xa4.glb"))
    wanted = teapot.render(size=64).color
    for source in str(TEAPOT), odd_name, data, bytearray(data), memoryview(data), io.BytesIO(data):
        assert_array_equal(rastrum.load(source, threads=3).render(size=64), wanted)


def test_bytes_reach_other_files_only_through_root():
    path = AWKWARD / "clean-textured.obj"
    with pytest.warns(rastrum.ModelWarning, match="upload: .*clean-textured.mtl") as caught:
        model = rastrum.load(path.read_bytes(), name="upload")
    assert caught[0].filename == __file__
    assert model.warnings == (str(caught[0].message),)
    assert_array_equal(rastrum.load(path.read_bytes(), root=AWKWARD).render(), rastrum.render(path))


def test_a_damaged_texture_warns_once(tmp_path):
    for name in "clean-textured.obj", "clean-textured.mtl":
        shutil.copy(AWKWARD / name, tmp_path)
    (tmp_path / "tiles.png").write_bytes((AWKWARD / "tiles.png").read_bytes()[:60])
    with pytest.warns(rastrum.ModelWarning, match="tiles.png") as caught:
        list(rastrum.load(tmp_path / "clean-textured.obj").views(3, size=32))
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("absent.glb", OSError),
        ("stl-truncated.stl", rastrum.FormatError),
        ("gltf-unknown-required.gltf", rastrum.UnsupportedError),
    ],
)
def test_errors_carry_the_commands_message(tmp_path, name, kind):
    with pytest.raises(kind) as caught:
        rastrum.load(AWKWARD / name)
    assert isinstance(caught.value, rastrum.Error)
    stderr = run_command("render", AWKWARD / name, "-o", tmp_path / "out.png").stderr
    assert stderr == f"rastrum: {caught.value}\n"


def test_bad_sources_are_refused():
    with pytest.raises(rastrum.LimitError, match="triangles"):
        rastrum.load(TEAPOT, limits=rastrum.Limits(triangles=10))
    with pytest.raises(rastrum.FormatError):
        rastrum.load(b"")
    with pytest.raises(ValueError, match="threads"):
        rastrum.load(TEAPOT, threads=-1)
    with pytest.raises(TypeError, match="binary"):
        rastrum.load(io.StringIO("v 0 0 0"))
    with pytest.raises(TypeError, match="not ndarray"):
        rastrum.load(np.zeros((3, 3)))


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"azimut": 1}, TypeError, "try 'azimuth'"),
        ({"azimuth": "left"}, TypeError, "number"),
        ({"size": 0}, ValueError, "from 1 to 16384"),
        ({"size": (10, 10**9)}, ValueError, "from 1 to 16384"),
        ({"samples": 3}, ValueError, "1 or 4"),
        ({"elevation": 91}, ValueError, "-90 to 90"),
        ({"style": "toon"}, ValueError, "pbr, classic"),
        ({"background": "white"}, ValueError, "#ffffff"),
        ({"background": (1, 1, 1)}, ValueError, "ambiguous"),
        ({"eye": (1, 2)}, ValueError, "three numbers"),
        ({"eye": (1, 2, 3), "azimuth": 0}, ValueError, "cannot be used with"),
        ({"camera": 0, "fov": 40}, ValueError, "whole view"),
        ({"animation": "Run"}, ValueError, "no animation 'Run'"),
        ({"color": False}, ValueError, "depth"),
    ],
)
def test_bad_options_are_refused_and_leave_the_model_usable(teapot, options, kind, text):
    with pytest.raises(kind, match=text):
        teapot.render(**options)
    assert not teapot.render(size=16).blank


def test_a_blank_picture_is_never_silent():
    with pytest.raises(rastrum.FormatError, match="nothing is visible"):
        rastrum.render(AWKWARD / "stl-flat.stl", up="+Y", elevation=0, ortho=True)
    with pytest.warns(rastrum.ModelWarning, match="sees nothing"):
        assert rastrum.render(TEAPOT, eye=(0, 0, 50), target=(0, 0, 99)).blank


def test_a_series_that_shows_nothing_fails_like_the_command(tmp_path):
    flat, edge_on = AWKWARD / "stl-flat.stl", {"up": "+Y", "elevation": 0, "ortho": True}
    words = "--up=+Y", "--elevation=0", "--ortho", "--views=2"
    with pytest.raises(rastrum.FormatError, match="nothing is visible") as caught:
        list(rastrum.load(flat).views(2, **edge_on))
    done = run_command("render", flat, "-o", tmp_path / "sheet.png", *words)
    assert done.stderr == f"rastrum: {caught.value}\n"
    with pytest.warns(rastrum.ModelWarning, match="sees nothing"):
        frames = list(rastrum.load(rastrum.plane(up="+Z")).views(4, **edge_on, azimuth=90, size=32))
    assert {frame.blank for frame in frames} == {False, True}


def test_every_option_of_the_library_is_a_keyword_that_help_shows():
    names = {name.replace("-", "_") for name, _ in rastrum._core.option_table()}
    names = {name.removeprefix("no_") for name in names}
    names -= {
        "views",
        "random_views",
        "frames",
        "cameras",
        "columns",
        "fps",
    }  # arguments of other functions
    assert names <= rastrum.Options.__optional_keys__
    text = pydoc.render_doc(rastrum.Model.render, renderer=pydoc.plaintext)
    assert all(f" {name} " in text for name in names)
    assert "_SupportsArray" not in pydoc.render_doc(rastrum)


def test_info_sheets_false_color_and_comparison_are_the_commands(tmp_path):
    path = write_show(tmp_path)
    model = rastrum.load(path)
    assert model.info(time=1) == json.loads(run_command("info", path, "--json", "--time=1").stdout)
    words = "--size=40x30", "--views=2", "--frames=3", f"--depth={tmp_path}/depth.png"
    sheet = command_pixels(tmp_path, path, *words)
    frames = list(model.views(2, frames=3, size=(40, 30), depth=True))
    assert_array_equal(rastrum.contact_sheet(frames, columns=3), sheet)
    depth = rastrum.contact_sheet([frame.picture("depth") for frame in frames], columns=3)
    assert rastrum.compare(depth, tmp_path / "depth.png").largest == 0
    rastrum.save_image(tmp_path / "copy.png", depth)
    told = run_command("compare", tmp_path / "command.png", tmp_path / "copy.png", "--json", "-t9")
    found = rastrum.compare(sheet, depth, tolerance=9)
    assert found.different == json.loads(told.stdout)["different"] > 0


def test_a_frame_outlives_later_frames_and_its_model():
    model = rastrum.load(TEAPOT)
    frame = model.render(size=(40, 30), color=False, depth=True, normals=True, ids=True)
    copy = pickle.loads(pickle.dumps(frame))
    model.render(size=(40, 30), azimuth=120, depth=True, normals=True, ids=True)
    del model
    for name in "depth", "normals", "ids":
        assert_array_equal(getattr(frame, name), getattr(copy, name))
    assert_allclose(np.linalg.norm(frame.normals, axis=2), frame.ids > 0, atol=1e-3)
    with pytest.raises(AttributeError, match="color=True"):
        frame.save("never.png")


@pytest.mark.parametrize("suffix", ["png", "jpeg", "webp"])
def test_saving_writes_the_commands_picture(teapot, tmp_path, suffix):
    frame = teapot.render(size=64)
    frame.save(tmp_path / f"ours.{suffix}")
    run_command("render", TEAPOT, "--size", 64, "-o", tmp_path / f"command.{suffix}")
    assert (tmp_path / f"ours.{suffix}").read_bytes() == frame.encode(suffix)
    with Image.open(tmp_path / f"ours.{suffix}") as ours:
        assert ours.format.lower() == suffix
        assert_array_equal(ours, Image.open(tmp_path / f"command.{suffix}"))
    with pytest.raises(rastrum.FileError, match="absent"):
        frame.save(tmp_path / "absent" / f"ours.{suffix}")


def test_views_circle_the_model_and_make_an_animation(teapot, tmp_path):
    frames = list(teapot.views(4, size=48, azimuth=0, elevation=0, background="ffffff"))
    backs = [frame.camera.pose[:3, 2] for frame in frames]
    assert_allclose(backs, [(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0)], atol=1e-12)
    rastrum.save_animation(tmp_path / "turn.webp", iter(frames))
    with pytest.raises(rastrum.ArgumentError):
        rastrum.save_animation(tmp_path / "turn.webp", [frames[0], teapot.render(size=20)])
    with pytest.raises(rastrum.ArgumentError, match="at least one"):
        rastrum.save_animation(tmp_path / "turn.webp", [])
    with Image.open(tmp_path / "turn.webp") as movie:
        for index, frame in enumerate(frames):
            movie.seek(index)
            assert_array_equal(movie.convert("RGBA"), frame.color)


def test_an_animation_takes_arrays_as_well_as_frames(teapot, tmp_path):
    frames = list(teapot.views(3, size=24))
    rastrum.save_animation(tmp_path / "frames.webp", frames)
    rastrum.save_animation(tmp_path / "arrays.webp", [frame.color for frame in frames])
    assert (tmp_path / "arrays.webp").read_bytes() == (tmp_path / "frames.webp").read_bytes()


def test_views_and_their_data_are_the_commands(teapot, tmp_path):
    kinds = ("depth", "normals", "ids", "positions", "albedo", "flow", "linear")
    outputs = [f"--{kind}={tmp_path}/{kind}-%d.npy" for kind in kinds]
    outputs += ["-o", tmp_path / "color-%d.png", "--camera-out", tmp_path / "cameras.json"]
    outputs += ["--boxes", tmp_path / "boxes.json"]
    done = run_command("render", TEAPOT, "--size=80x60", "--views=3", *outputs)
    assert done.returncode == 0, done.stderr
    cameras = json.loads((tmp_path / "cameras.json").read_text())
    boxes = json.loads((tmp_path / "boxes.json").read_text())
    for i, frame in enumerate(teapot.views(3, size=(80, 60), **dict.fromkeys(kinds, True))):
        assert frame.encode() == (tmp_path / f"color-{i}.png").read_bytes()
        for kind in kinds:
            assert_array_equal(getattr(frame, kind), np.load(tmp_path / f"{kind}-{i}.npy"))
        assert [entry["id"] for entry in boxes[i]] == np.unique(frame.ids)[1:].tolist()
        for entry in boxes[i]:
            places = np.argwhere(entry["id"] == frame.ids.T)
            assert entry["box"] == [*places.min(axis=0), *(np.ptp(places, axis=0) + 1)]
            assert entry["area"] == len(places)
        assert frame.flow.any() == (i > 0)
        assert rastrum.Camera.from_dict(cameras[i]).to_dict() == frame.camera.to_dict()

    (tmp_path / "last.json").write_text(json.dumps(frame.camera.to_dict()))
    wanted = command_pixels(tmp_path, TEAPOT, "--cameras", tmp_path / "last.json", "--size=100")
    assert_array_equal(teapot.render(camera=frame.camera, size=100), wanted)


def test_picking_agrees_with_the_command_and_the_frame(teapot):
    hit = teapot.pick(256, 300)
    told = json.loads(run_command("pick", TEAPOT, 256, 300).stdout)
    for key in "id", "node", "mesh", "material", "part", "triangle", "distance", "depth":
        assert getattr(hit, key) == pytest.approx(told[key], rel=1e-6)
    for key in "position", "normal", "barycentrics":
        assert_allclose(getattr(hit, key), told[key], atol=1e-6)
    assert hit.name == teapot.objects()[hit.id]
    assert teapot.pick(0, 0) is None
    with pytest.raises(ValueError, match="not a pixel"):
        teapot.pick(512, 0)

    options = {"size": (60, 40), "depth": True}
    depth = teapot.render(**options).depth
    hits = teapot.pick_many([(x, y) for y in range(40) for x in range(60)], **options)
    assert np.isclose(hits["depth"], depth.ravel(), rtol=1e-3).mean() > 0.995


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    run_examples("python.md", tmp_path, monkeypatch)
    assert Image.open(tmp_path / "teapot.png").size == (512, 512)
