"""For install_bare: reads or writes a file with each codec, and prints a digest of each result."""

import hashlib
import pathlib
import sys
import warnings

import rastrum

warnings.simplefilter("error", rastrum.ModelWarning)


def show(name, data):
    print(name, hashlib.sha256(data).hexdigest())


def render(path, **options):
    frame = rastrum.render(path, size=64, **options)
    assert frame.color.any(), path
    show(path, frame.color.tobytes())
    return frame


def as_glb(seed):
    """A fuzz seed holds a GLB's two chunks, with a rule between them."""
    text, binary = pathlib.Path(seed).read_bytes().split(b"\n=====\n")
    text += b" " * (-len(text) % 4)
    chunks = b"".join(
        len(chunk).to_bytes(4, "little") + kind + chunk
        for kind, chunk in ((b"JSON", text), (b"BIN\0", binary))
    )
    path = pathlib.Path(seed + ".glb")
    path.write_bytes(b"glTF\2\0\0\0" + (12 + len(chunks)).to_bytes(4, "little") + chunks)
    return path


pathlib.Path("box.x3d").write_text("<X3D><Scene><Shape><Box/></Shape></Scene></X3D>")
for model in (
    as_glb("corpus/gltf/seed-draco"),
    "files/meshopt-ext.glb",
    "files/textured.3mf",
    "box.x3d",
    "corpus/spz/seed-4",  # Zstandard
    "converter/flag.fbx",
):
    render(model)

for image in ("files/leaf.avif", "corpus/image/seed.tga", "corpus/image/seed-lossy.webp"):
    render("files/cube.3mf", background_image=image)

frame = render("files/cube.3mf", environment="files/piz-float-tiled.exr", depth=True)
for kind in ("png", "jpeg", "webp"):
    show(kind, frame.encode(kind))
show("exr", frame.encode("exr", "depth"))

if "--bare" in sys.argv:
    try:
        rastrum.load("converter/balls.step")
    except rastrum.UnsupportedError as error:
        message = str(error)
    assert "rastrum-convert-occt" in message

    site = pathlib.Path(rastrum.__file__).parent.parent
    (licences,) = site.glob("rastrum-*.dist-info/licenses/bundled")
    assert "Independent JPEG Group" in next(licences.glob("libjpeg*")).read_text()
    assert (licences / "common-licenses/Apache-2.0").exists()
