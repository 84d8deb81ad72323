"""Files, the built command, and the manual's examples."""

import json
import os
import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
TEAPOT = ROOT / "examples/teapot.glb"
AWKWARD = ROOT / "tests/data/awkward"
COMMAND = Path(os.environ.get("RASTRUM_COMMAND", ROOT / "build/rastrum"))


def run_command(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)


def command_pixels(folder, model, *options):
    done = run_command("render", model, "-o", folder / "command.png", *options)
    assert done.returncode == 0, done.stderr
    return np.asarray(Image.open(folder / "command.png").convert("RGBA"))


def read_exr(data, height, width):
    """ZIP scan lines of floats, by OpenEXR's file layout. Channels go by name."""
    at = 8
    while data[at]:  # an attribute's name, type, size and value
        at = data.index(0, data.index(0, at) + 1) + 1
        at += 4 + struct.unpack_from("<i", data, at)[0]
    rows = []
    for offset in struct.unpack_from(f"<{(height + 15) // 16}Q", data, at + 1):
        top, size = struct.unpack_from("<ii", data, offset)
        chunk = np.frombuffer(zlib.decompress(data[offset + 8 : offset + 8 + size]), np.uint8)
        halves = (np.cumsum(chunk.astype(int) - 128) + 128).astype(np.uint8).reshape(2, -1)
        rows.append(halves.T.copy().ravel().view("<f4").reshape(min(16, height - top), -1, width))
    return np.concatenate(rows).transpose(0, 2, 1)


def code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)
    assert blocks
    return blocks


def run_examples(page, folder, monkeypatch):
    """Runs a page's Python blocks in order, and returns the names that they leave."""
    (folder / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(folder)
    names = {"__name__": "__main__"}
    for block in code_blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
    return names


def write_show(folder):
    """A triangle with two scenes, a camera, a variant, and an animation that lifts it for 2 s."""
    numbers = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 0, 1, 0], "<f4")
    (folder / "show.bin").write_bytes(numbers.tobytes())

    def accessor(first, count, kind, **more):
        fields = {"bufferView": 0, "byteOffset": 4 * first, "componentType": 5126}
        return {**fields, "count": count, "type": kind, **more}

    variants = "KHR_materials_variants"
    part = {
        "attributes": {"POSITION": 0},
        "extensions": {variants: {"mappings": [{"material": 0, "variants": [0]}]}},
    }
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": [variants],
        "extensions": {variants: {"variants": [{"name": "Red"}]}},
        "buffers": [{"uri": "show.bin", "byteLength": numbers.nbytes}],
        "bufferViews": [{"buffer": 0, "byteLength": numbers.nbytes}],
        "accessors": [
            accessor(0, 3, "VEC3", min=[0, 0, 0], max=[1, 1, 0]),
            accessor(9, 2, "SCALAR", min=[0], max=[2]),
            accessor(11, 2, "VEC3"),
        ],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "meshes": [{"name": "Sail", "primitives": [part]}],
        "cameras": [
            {"name": "Front", "type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}}
        ],
        "nodes": [
            {"name": "Rising", "mesh": 0},
            {"mesh": 0, "translation": [-1.5, 0, 0]},
            {"camera": 0, "translation": [0, 1, 5]},
        ],
        "scenes": [{"name": "Pair", "nodes": [0, 1, 2]}, {"name": "Lone", "nodes": [1]}],
        "animations": [
            {
                "name": "Lift",
                "samplers": [{"input": 1, "output": 2}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
        ],
    }
    (folder / "show.gltf").write_text(json.dumps(document))
    return folder / "show.gltf"
