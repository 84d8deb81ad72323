"""What a 512x512 frame costs from Python, beside the same frame from C.

usage, after ./dev build: PYTHONPATH=build/python python3 bench/python/overhead.py [MODEL...]

The two take turns in short rounds, and the median frames are compared.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import rastrum

ROOT = Path(__file__).resolve().parents[2]
ROUNDS, FRAMES = 20, 15
OUTPUTS: dict[str, tuple[int, rastrum.Options]] = {
    "colour": (1, {}),
    "all four": (15, {"depth": True, "normals": True, "ids": True}),
}


def time_frames(model: rastrum.Model, options: rastrum.Options) -> Iterator[float]:
    for _ in range(FRAMES):
        start = perf_counter()
        model.render(**options)
        yield (perf_counter() - start) * 1e3


def compare(path: str, threads: int, bits: int, options: rastrum.Options) -> tuple[float, float]:
    model = rastrum.load(path, threads=threads)
    in_c: list[float] = []
    in_python: list[float] = []
    command = [str(ROOT / "build/frames_in_c"), path, str(threads), str(bits)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as c:
        assert c.stdout
        for _ in range(ROUNDS):
            print(FRAMES, file=c.stdin, flush=True)
            in_c += map(float, c.stdout.readline().split())
            in_python += time_frames(model, options)
    return median(in_c), median(in_python)


def main() -> None:
    print(f"{'model':24} threads outputs     C, ms  Python, ms  overhead")
    for path in sys.argv[1:] or [str(ROOT / "examples/teapot.glb")]:
        for threads in sorted({1, os.cpu_count() or 1}):
            for label, (bits, options) in OUTPUTS.items():
                c, python = compare(path, threads, bits, options)
                figures = f"{c:8.3f} {python:11.3f} {python / c - 1:9.1%}"
                print(f"{Path(path).name:24} {threads:7} {label:8} {figures}")


if __name__ == "__main__":
    main()
