"""PyBullet's Panda arm moving over its table, drawn by Rastrum, TinyRenderer and pyrender.

usage: PYTHONPATH=build/python python3 bench/python/robot.py [PICTURE.png]

It needs pybullet, pyrender and trimesh (conda-forge has them), and Mesa's libOSMesa. Each renderer
has one thread, takes the step's poses, and gives colour, depth and ids as arrays; pyrender skips
the ids, which cost it a second pass. The peers do not anti-alias. The renderers take turns, and the
median steps are compared, in processor time. A picture shows the last step from each.
"""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from statistics import median
from time import process_time
from typing import Any, Literal

os.environ.update(PYOPENGL_PLATFORM="osmesa", LP_NUM_THREADS="0", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pybullet
import pybullet_data
import pyrender
import trimesh

import rastrum

ROUNDS, STEPS = 3, 4
SIZES = (128, 128), (640, 480)
EYE, TARGET, FOV, NEAR, FAR = (1.3, -1.0, 1.5), (0.1, 0, 0.85), 45, 0.1, 10
TABLE_TOP = 0.625
THINGS = "duck_vhacd.urdf", "teddy_vhacd.urdf", "objects/mug.urdf", "lego/lego.urdf"

Array = np.ndarray[Any, Any]
Size = tuple[int, int]
Draw = Callable[[Array], Any]  # from the shapes' poses to a picture


def matrix(position: Sequence[float], quaternion: Sequence[float]) -> Array:
    pose = np.eye(4)
    pose[:3, :3] = np.reshape(pybullet.getMatrixFromQuaternion(quaternion), (3, 3))
    pose[:3, 3] = position
    return pose


class World:
    def __init__(self) -> None:
        pybullet.connect(pybullet.DIRECT)
        pybullet.setAdditionalSearchPath(pybullet_data.getDataPath())
        table = pybullet.loadURDF("table/table.urdf")
        self.arm = pybullet.loadURDF("franka_panda/panda.urdf", (-0.5, 0, TABLE_TOP))
        self.things = [pybullet.loadURDF(name) for name in THINGS]
        bodies = table, self.arm, *self.things
        self.shapes = [shape for body in bodies for shape in pybullet.getVisualShapeData(body)]

    def move(self, step: int) -> Array:
        """Returns each shape's pose."""
        for joint, angle in enumerate((0, 0.2, 0, -1.9, 0, 2.1, 0.8)):
            pybullet.resetJointState(self.arm, joint, angle + 0.3 * np.sin(0.1 * step + joint))
        for index, thing in enumerate(self.things):
            place = 0.3 + 0.05 * np.sin(0.1 * step), 0.2 * index - 0.3, TABLE_TOP + 0.02
            turn = pybullet.getQuaternionFromEuler((0, 0, 0.1 * step))
            pybullet.resetBasePositionAndOrientation(thing, place, turn)
        return np.array([self.pose_of(shape) for shape in self.shapes])

    def pose_of(self, shape: tuple[Any, ...]) -> Array:
        body, link, _, scale, _, position, turn, *_ = shape
        if link < 0:
            inertial = matrix(*pybullet.getDynamicsInfo(body, -1)[3:5])
            frame = matrix(*pybullet.getBasePositionAndOrientation(body)) @ np.linalg.inv(inertial)
        else:
            frame = matrix(*pybullet.getLinkState(body, link, computeForwardKinematics=True)[4:6])
        return np.asarray(frame @ matrix(position, turn) @ np.diag([*scale, 1]))


def with_rastrum(world: World, size: Size, samples: Literal[1, 4]) -> Draw:
    scene = rastrum.Scene(threads=1)
    for number, shape in enumerate(world.shapes, 1):
        scene.add(shape[4].decode(), id=number)
    camera = rastrum.Camera.look_at(EYE, TARGET, "+Z", size=size, fov=FOV, near=NEAR, far=FAR)
    options: rastrum.Options = {
        "depth": True,
        "ids": True,
        "camera": camera,
        "up": "+Z",
        "ao": False,
        "samples": samples,
        "background": "ffffff",
    }

    def draw(poses: Array) -> Any:
        scene.set_poses(poses)
        return scene.render(**options).color

    return draw


def with_tiny_renderer(size: Size) -> Draw:
    view = pybullet.computeViewMatrix(EYE, TARGET, (0, 0, 1))
    lens = pybullet.computeProjectionMatrixFOV(FOV, size[0] / size[1], NEAR, FAR)
    assert pybullet.isNumpyEnabled(), "without NumPy, PyBullet would be unfairly slow"
    return lambda _: pybullet.getCameraImage(*size, view, lens, renderer=pybullet.ER_TINY_RENDERER)[
        2
    ]


def with_pyrender(world: World, size: Size) -> Draw:
    scene = pyrender.Scene(ambient_light=(0.3, 0.3, 0.3))
    parts = [trimesh.load(shape[4].decode(), force="scene").dump() for shape in world.shapes]
    nodes = [scene.add(pyrender.Mesh.from_trimesh(list(meshes))) for meshes in parts]
    eye = rastrum.Camera.look_at(EYE, TARGET, "+Z").pose
    scene.add(pyrender.PerspectiveCamera(np.radians(FOV), NEAR, FAR), pose=eye)
    scene.add(pyrender.DirectionalLight(intensity=2), pose=eye)
    renderer = pyrender.OffscreenRenderer(*size)

    def draw(poses: Array) -> Any:
        for node, pose in zip(nodes, poses, strict=True):
            scene.set_pose(node, pose)
        return renderer.render(scene)[0]

    return draw


def measure(world: World, renderers: dict[str, Draw]) -> tuple[dict[str, float], dict[str, Array]]:
    """Each one's median milliseconds, and its last picture."""
    times: dict[str, list[float]] = {name: [] for name in renderers}
    pictures = {}
    for turn in range(ROUNDS):
        for name, draw in renderers.items():
            for step in range(-1, STEPS):  # the first warms the caches
                poses = world.move(turn * STEPS + step)
                start = process_time()
                pictures[name] = draw(poses)
                times[name] += [(process_time() - start) * 1e3] * (step >= 0)
    return {name: median(values) for name, values in times.items()}, pictures


def main() -> None:
    warnings.simplefilter("ignore", rastrum.ModelWarning)  # three files name absent materials
    world = World()
    triangles = sum(len(rastrum.load(shape[4].decode()).faces) for shape in world.shapes)
    print(f"{len(world.shapes)} objects, {triangles} triangles")
    for size in SIZES:
        renderers = {
            "Rastrum": with_rastrum(world, size, 1),
            "Rastrum, 4 samples": with_rastrum(world, size, 4),
            "TinyRenderer": with_tiny_renderer(size),
            "pyrender": with_pyrender(world, size),
        }
        times, pictures = measure(world, renderers)
        for name, time in times.items():
            print(f"{size[0]}x{size[1]} {name:20} {time:8.2f} ms {time / times['Rastrum']:6.1f}x")
    for path in sys.argv[1:]:
        rastrum.save_image(path, rastrum.contact_sheet(pictures.values()))


if __name__ == "__main__":
    main()
