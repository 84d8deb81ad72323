"""rastrum.palette against the conformance vectors."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rastrum
from rastrum import palette

PROJECT = Path(__file__).parents[2]
FLASK = PROJECT / "examples/flask.ob2"


def xorshift(state, count):
    for _ in range(count):
        state ^= state << 13 & 0xFFFFFFFF
        state ^= state >> 17
        state ^= state << 5 & 0xFFFFFFFF
        yield state


def make_texture(seed, cell, holes):
    side = 128 >> cell
    values = np.array(list(xorshift(seed, side * side)), np.uint32).reshape(side, side)
    values = np.where(values >> 24 < holes, 0, values & 0xFFFFFF)
    return values.repeat(1 << cell, 0).repeat(1 << cell, 1)


def draw(rasterizer, kind, v, alpha, textures):
    if kind.endswith("span"):
        span = np.zeros(1, palette.SPAN)
        span["y"], span["left"], span["right"], span["shade"] = v[:4]
        span["fill"] = {"flatspan": 0, "gouraudspan": 2, "texspan": 3}[kind]
        span["alpha"], span["shade_step"] = alpha, v[4] if len(v) > 4 else 0
        if kind == "texspan":
            span["uvw"], span["uvw_step"] = v[5:8], v[8:11]
            span["texture"], span["opaque"] = v[11:]
        rasterizer.draw_spans(span, textures)
        return
    triangle, mappings = np.zeros(1, palette.TRIANGLE), np.zeros(2, palette.MAPPING)
    triangle["x"], triangle["y"], triangle["shade"] = v[0:6:2], v[1:6:2], v[6:9]
    triangle["fill"] = ["flat", "flatrgb", "gouraud", "textured"].index(kind)
    triangle["alpha"], triangle["mapping"] = alpha, 1
    if kind == "textured":
        mappings[1] = (v[18], v[19], np.reshape(v[9:18], (3, 3)))
    rasterizer.draw_triangles(triangle, mappings, textures)


def test_triangles_and_spans_give_the_conformance_vectors():
    scenes = (PROJECT / "tests/data/palette.txt").read_text().split("\nscene ")[1:]
    checked = 0
    for scene in scenes:
        if "brightness" in scene or "\nbuffer" not in scene:
            continue
        alpha, textures = 0, np.zeros((4, 128, 128), np.uint32)
        for kind, *words in (line.split() for line in scene.splitlines()[1:] if line):
            if kind == "buffer":
                rasterizer = palette.Rasterizer((int(words[0]), int(words[1])), threads=1)
            elif kind == "expect":
                assert palette.hash(rasterizer.pixels) == words[0].zfill(16), scene.split()[0]
                checked += 1
            elif kind == "clear":
                rasterizer.pixels[:] = int(words[0], 16)
            elif kind == "noise":
                noise = np.array(list(xorshift(int(words[0]), rasterizer.pixels.size)))
                rasterizer.pixels.flat = (noise & 0x3FFFFFFF) + 0x40000000
            elif kind == "alpha":
                alpha = int(words[0])
            elif kind == "texture":
                textures[int(words[0])] = make_texture(*map(int, words[1:]))
            elif kind in ("region", "offset", "zoom", "lowres"):
                name = "set_low_res" if kind == "lowres" else "set_" + kind
                getattr(rasterizer, name)(*map(int, words))
            elif kind == "centre":
                assert rasterizer.center == tuple(map(int, words))
            elif kind.startswith(("flat", "gouraud", "tex")):
                if kind == "flatrgb":
                    words[-1] = int(words[-1], 16)
                draw(rasterizer, kind, list(map(int, words)), alpha, textures)
    assert checked > 100


def test_a_long_batch_equals_its_parts():
    random = np.random.default_rng(1)
    triangles, mappings = np.zeros(9000, palette.TRIANGLE), np.zeros(5, palette.MAPPING)
    for axis in "xy":
        triangles[axis] = random.integers(0, 12, (9000, 3)) + random.integers(0, 400, (9000, 1))
    triangles["shade"] = random.integers(2, 126, (9000, 3))
    triangles["fill"][:8500], triangles["fill"][8500:] = palette.GOURAUD, palette.TEXTURED
    triangles["mapping"] = random.integers(0, 5, 9000)
    mappings["points"] = random.integers(-99, 99, (5, 3, 3)) + np.array([0, 0, 500])
    textures = random.integers(1, 1 << 24, (1, 128, 128))
    whole, parts = palette.Rasterizer(400), palette.Rasterizer(400)
    whole.draw_triangles(triangles[::-1], mappings, textures)
    for part in np.split(triangles[::-1], 9):
        parts.draw_triangles(part, mappings, textures)
    assert whole.pixels.any()
    assert np.array_equal(whole.pixels, parts.pixels)


def test_bad_indices_and_arrays_are_refused():
    rasterizer = palette.Rasterizer()
    triangle, mapping = np.zeros(1, palette.TRIANGLE), np.zeros(1, palette.MAPPING)
    triangle["fill"] = palette.TEXTURED
    for arguments in [(), (mapping,)]:
        with pytest.raises(rastrum.ArgumentError, match="triangle 0 has no texels"):
            rasterizer.draw_triangles(triangle, *arguments)
    with pytest.raises(rastrum.ArgumentError, match="dtype is TRIANGLE"):
        rasterizer.draw_triangles(np.zeros((1, 12), np.int32))
    with pytest.raises(rastrum.ArgumentError, match="contiguous"):
        palette.Rasterizer(np.zeros((4, 4), np.uint32)[:, ::2])
    with pytest.raises(rastrum.ArgumentError, match="from 0 to 65535"):
        palette.icon(palette.Item(palette.load(FLASK), recolor=[(1, 70000)]))
    with pytest.raises(rastrum.FormatError, match="do not add up"):
        palette.load(FLASK.read_bytes()[:-1])
    with pytest.raises(rastrum.FileError):
        palette.load(PROJECT / "missing.dat")


def test_a_model_from_arrays_is_lit_and_drawn_into_your_pixels():
    model = palette.Model.from_arrays([(-60, 40, 0), (60, 40, 0), (0, -60, 0)], [(0, 1, 2)], 960)
    pixels = np.zeros((50, 60), np.uint32)
    rasterizer = palette.Rasterizer(pixels)
    rasterizer.draw_model(model, (0, 0, 2000))
    assert pixels[25, 30] == 0xFF000000 | int(rasterizer.colors(896 + (64 + 12800 // 213) // 2))
    model.faces["texture"] = 5
    rasterizer.set_texture(5, [[[0, 255, 0]]])
    rasterizer.draw_model(palette.Item(model, ambient=99), (0, 0, 2000))
    assert pixels[25, 30] == 0xFF00FB00


def test_notes_and_pictures():
    flask = palette.load(FLASK)
    inner = palette.Item(flask, distance=1000)
    note = palette.icon(palette.Item(flask, distance=900, roll=512, note_of=inner))
    over = palette.icon(palette.Item(flask, distance=1500, outline=True))
    assert np.array_equal(note[over != 0], over[over != 0])
    assert not np.array_equal(note, over)
    rgba = palette.to_rgba(note)
    assert tuple(rgba[16, 16]) == tuple(int(note[16, 16]) >> s & 255 for s in (16, 8, 0, 24))
    assert np.array_equal(palette.from_rgba(rgba), note)


def test_the_command_draws_the_same_icons(tmp_path):
    path = PROJECT / "tests/fuzz/corpus/classic/seed-3"  # it has every kind of face
    for number in range(3):
        texels = np.random.default_rng(number).integers(0, 256, (64, 64, 4), np.uint8)
        Image.fromarray(texels).save(tmp_path / f"{number}.png")
    inner = {"distance": 1500, "yaw": 77, "resize": [90, 128, 200]}
    fields = {"distance": 2100, "pitch": 200, "yaw": -300, "roll": 90, "shift": [4, -7]}
    fields |= {"outline": True, "highlight": True, "ambient": 9, "contrast": 120}
    fields |= {"resize": [100, 140, 128], "recolor": [[70, 5000]], "retexture": [[0, 2]]}
    roles = [None, "note_of", "placeholder_of"]
    listed = [
        {"name": i, "model": str(path), **fields, "shadow": "302021"}
        | ({role: {"model": str(FLASK), **inner}} if role else {})
        for i, role in enumerate(roles)
    ]
    options = ["-o", tmp_path / "icons", "--textures", tmp_path, "--brightness", "0.8"]
    printed = subprocess.check_output(
        [os.environ["RASTRUM_COMMAND"], "icon", "--list", "-", *options],
        input=json.dumps(listed).encode(),
    )
    for role, record in zip(roles, json.loads(printed), strict=True):
        layers = {role: palette.Item(palette.load(FLASK), **inner)} if role else {}
        item = palette.Item(palette.load(path), **fields, shadow=0x302021, **layers)
        pixels = palette.icon(item, textures=tmp_path, brightness=8)
        assert record["hash"] == palette.hash(pixels)
        with Image.open(tmp_path / f"icons/{record['name']}.png") as saved:
            assert np.array_equal(saved, palette.to_rgba(pixels))
