"""What moving costs: a frame in which all objects moved beside a still one, and memory over time.

usage: PYTHONPATH=build/python python3 bench/python/objects.py [STEPS]

One thread draws colour, depth and ids of small boxes. Times are medians, in processor time.
"""

import resource
import sys
from collections.abc import Callable
from time import process_time

import numpy as np

import rastrum

ROUNDS = 15

Draw = Callable[[int, bool], None]


def scatter(count: int, size: tuple[int, int]) -> Draw:
    """Returns a function that draws a step, moved or not."""
    poses = np.tile(np.eye(4), (2, count, 1, 1))
    poses[..., :3, 3] = np.random.default_rng(1).uniform(-1, 1, (count, 3))
    poses[1, :, 0, 3] += 0.01
    scene, box = rastrum.Scene(threads=1), rastrum.load(rastrum.box(0.03))
    for number, pose in enumerate(poses[0], 1):
        scene.add(box, pose, id=number)
    camera = rastrum.Camera.look_at((2, 2, 4), size=size, fov=40)

    def draw(step: int, moved: bool) -> None:
        if moved:
            scene.set_poses(poses[step % 2])
        scene.render(camera=camera, ao=False, depth=True, ids=True)

    return draw


def milliseconds(draw: Draw, step: int, moved: bool) -> float:
    start = process_time()
    draw(step, moved)
    return (process_time() - start) * 1e3


def main() -> None:
    print("objects  still, ms  moved, ms  ratio")
    for count in 100, 1000, 10_000:
        draw = scatter(count, (640, 480))
        pairs = [[milliseconds(draw, i, moved) for moved in (True, False)] for i in range(ROUNDS)]
        moved, still = np.median(pairs, axis=0)
        print(f"{count:7} {still:10.2f} {moved:10.2f} {moved / still:6.2f}")

    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    draw, peaks = scatter(10, (32, 32)), []
    for step in range(steps):
        draw(step, True)
        if step in (steps // 100, steps - 1):
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    print(f"peak memory grew by {peaks[1] - peaks[0]} kB over {steps} steps")


if __name__ == "__main__":
    main()
