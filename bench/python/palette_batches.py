"""What Python adds to a batch of palette triangles: `bench palette`'s lists, drawn from both sides.

PYTHONPATH=build/python python3 bench/python/palette_batches.py build/bench
"""

import subprocess
import sys
import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rastrum import palette

WIDTH, HEIGHT = 765, 503
ROUNDS = 4  # the two sides take turns, and the best of each counts
SIZES = {"small": (20, 50000), "medium": (80, 10000), "large": (400, 1000)}
FILLS = {"flat": palette.FLAT, "gouraud": palette.GOURAUD, "textured": palette.TEXTURED}


def xorshift(state: int, count: int) -> Iterator[int]:
    for _ in range(count):
        state ^= state << 13 & 0xFFFFFFFF
        state ^= state >> 17
        state ^= state << 5 & 0xFFFFFFFF
        yield state


def make_lists(side: int, count: int, fill: int) -> tuple[NDArray[Any], NDArray[Any]]:
    numbers = np.array(list(xorshift(side, 15 * count))).reshape(count, 15)
    x = numbers[:, :1] % (WIDTH + 1 - side) + numbers[:, 3::4] % side
    y = numbers[:, 1:2] % (HEIGHT + 1 - side) + numbers[:, 4::4] % side
    z = 384 + numbers[:, 6::4] % 256
    tint = (fill != palette.TEXTURED) * (16384 + 128 * (numbers[:, 2:3] % 256))
    triangles, mappings = np.zeros(count, palette.TRIANGLE), np.zeros(count, palette.MAPPING)
    triangles["x"], triangles["y"], triangles["shade"] = x, y, tint + 2 + numbers[:, 5::4] % 125
    triangles["fill"], triangles["mapping"] = fill, np.arange(count)
    mappings["opaque"] = True
    mappings["points"] = np.stack([(x - WIDTH // 2) * z / 512, (y - HEIGHT // 2) * z / 512, z], -1)
    return triangles, mappings


def time_c(size: str, kind: str, count: int) -> list[float]:
    """The best seconds for a batch, on one thread and on two."""
    report = subprocess.check_output([sys.argv[1], "palette", size, kind], text=True)
    return [count / (float(rate) * 1e6) for rate in report.splitlines()[2].split()[6::2]]


def time_python(threads: int, *arguments: NDArray[Any]) -> float:
    rasterizer = palette.Rasterizer((WIDTH, HEIGHT), threads=threads)
    rasterizer.set_low_res(False)
    draw = partial(rasterizer.draw_triangles, *arguments)
    passes = int(0.1 / timeit.timeit(draw, number=1)) + 25  # about as many as C gets
    return min(timeit.repeat(draw, number=1, repeat=passes))


def main() -> None:
    texels = np.array(list(xorshift(7, 128 * 128)), np.uint32).reshape(1, 128, 128) & 0xFFFFFF
    print(f"{'Time from Python over time from C':<36}one thread two threads")
    for size, (side, count) in SIZES.items():
        for kind, fill in FILLS.items():
            lists = make_lists(side, count, fill)
            rounds = [
                (time_c(size, kind, count), [time_python(n, *lists, texels) for n in (1, 2)])
                for _ in range(ROUNDS)
            ]
            from_c, from_python = np.min(rounds, axis=0)
            one, two = from_python / from_c
            print(f"{size:<8}{kind:<28}{one:10.2f}{two:12.2f}")


if __name__ == "__main__":
    main()
