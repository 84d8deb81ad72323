#!/usr/bin/env python3
"""Times `rastrum render` beside f3d: whole processes, from a model file to a 512x512 PNG.

Needs Debian's f3d, time and xvfb. The X server is started once, and not timed.
Real models come from $RASTRUM_MODELS; the STL, OBJ and PLY files of a million triangles are
written here. Prints the median wall time and the peak resident memory of each program.
"""

import argparse
import contextlib
import math
import os
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

REAL_MODELS = {
    "WaterBottle": "showcase/WaterBottle/WaterBottle.gltf",
    "ToyCar": "showcase/ToyCar/ToyCar.gltf",
    "LittlestTokyo": "scenes/LittlestTokyo.glb",
    "City": "scenes/City.glb",
}
MADE_MODELS = ["stl", "obj", "ply"]
AROUND, ACROSS = 1000, 500

Point = tuple[float, float, float]
Triangle = tuple[int, int, int]


def torus() -> tuple[list[Point], list[Triangle]]:
    points, triangles = [], []
    for i in range(AROUND):
        for j in range(ACROSS):
            ring, tube = math.tau * i / AROUND, math.tau * j / ACROSS
            thickness = 0.45 + 0.05 * math.sin(14 * ring) * math.sin(9 * tube)
            radius = 1 + thickness * math.cos(tube)
            height = thickness * math.sin(tube)
            points.append((radius * math.cos(ring), radius * math.sin(ring), height))
            here, there, up = i * ACROSS, (i + 1) % AROUND * ACROSS, (j + 1) % ACROSS
            triangles += [(here + j, there + j, there + up), (here + j, there + up, here + up)]
    return points, triangles


def write_torus(path: Path) -> None:
    points, triangles = torus()
    packed = [struct.pack("<3f", *point) for point in points]
    if path.suffix == ".stl":
        parts = [bytes(80), struct.pack("<I", len(triangles))]
        parts += [bytes(12) + packed[a] + packed[b] + packed[c] + bytes(2) for a, b, c in triangles]
    elif path.suffix == ".obj":
        parts = [b"v %.6f %.6f %.6f\n" % point for point in points]
        parts += [b"f %d %d %d\n" % (a + 1, b + 1, c + 1) for a, b, c in triangles]
    else:
        header = (
            f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
            "property float x\nproperty float y\nproperty float z\n"
            f"element face {len(triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        parts = [header.encode(), *packed, *(struct.pack("<B3i", 3, *t) for t in triangles)]
    path.write_bytes(b"".join(parts))


def find_model(name: str, folder: Path) -> Path | None:
    if name in REAL_MODELS:
        models = os.environ.get("RASTRUM_MODELS")
        return Path(models, REAL_MODELS[name]) if models else None
    path = folder / f"torus.{name}"
    if not path.exists():
        write_torus(path)
    return path


@contextlib.contextmanager
def x_server() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1024x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield ":" + server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def measure(command: list[str], picture: Path, runs: int) -> tuple[float, float]:
    """Milliseconds and megabytes. GNU time reads the memory: our own child inherits our peak."""
    times, peak = [], 0.0
    for _ in range(runs + 1):
        picture.unlink(missing_ok=True)
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
        times.append(1000 * (time.perf_counter() - start))
        peak = max(peak, int(done.stderr.split()[-1]) / 1024)
        if not picture.exists():
            raise SystemExit(f"{command[0]} wrote no picture")
    return statistics.median(times[1:]), peak


def compare(rastrum: Path, model: Path, stem: Path, runs: int) -> float:
    ours, theirs = Path(f"{stem}-rastrum.png"), Path(f"{stem}-f3d.png")
    our_time, our_memory = measure(
        [str(rastrum), "render", str(model), "-o", str(ours)], ours, runs
    )
    f3d = ["f3d", "--dry-run", "--resolution=512,512", f"--output={theirs}", str(model)]
    their_time, their_memory = measure(f3d, theirs, runs)
    print(
        f"{stem.name:14}{our_time:8.0f}{their_time:8.0f}{their_time / our_time:7.1f}x"
        f"{our_memory:9.0f}{their_memory:8.0f}{our_memory / their_memory:8.2f}",
        flush=True,
    )
    return their_time / our_time


def main() -> None:
    names = [*REAL_MODELS, *MADE_MODELS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"some of {', '.join(names)}; default: all")
    parser.add_argument("--rastrum", type=Path, default=Path(__file__).parents[1] / "build/rastrum")
    parser.add_argument("--runs", type=int, default=5, help="after one to warm up")
    parser.add_argument("--keep", type=Path, help="a folder for the made models and the pictures")
    options = parser.parse_args()
    if not set(options.models) <= set(names):
        parser.error("unknown model")

    ratios = []
    with tempfile.TemporaryDirectory() as temporary, x_server() as display:
        os.environ["DISPLAY"] = display
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        print(f"{'':14}{'ms':>8}{'f3d':>8}{'ratio':>8}{'MB':>9}{'f3d':>8}{'share':>8}")
        for name in options.models or names:
            if model := find_model(name, folder):
                ratios.append(compare(options.rastrum, model, folder / name, options.runs))
            else:
                print(f"{name:14}skipped: RASTRUM_MODELS is not set")
    if ratios:
        print(f"{'geometric mean':30}{statistics.geometric_mean(ratios):7.1f}x")


if __name__ == "__main__":
    main()
