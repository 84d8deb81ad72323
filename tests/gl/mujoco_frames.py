"""usage: mujoco_frames.py RASTRUM MODEL.xml...

Draws each model with MuJoCo's own renderer, on the system's OSMesa and behind `rastrum gl`, and
prints the times. Fails unless colours, depths and segmentation agree.
"""

import os
import pickle
import subprocess
import sys
import time

import numpy as np

SIZES = ((84, 84), (640, 480))
FRAMES = 12
LEAST_PSNR = 32
LEAST_AGREEMENT = 0.99


def draw(path, width, height):
    import mujoco
    from OpenGL import GL

    model = mujoco.MjModel.from_xml_path(path)
    data = mujoco.MjData(model)
    with mujoco.Renderer(model, height, width) as renderer:
        seconds = []
        for _ in range(FRAMES):
            mujoco.mj_step(model, data, nstep=5)
            renderer.update_scene(data, 0 if model.ncam else -1)
            start = time.perf_counter()
            color = renderer.render()
            seconds.append(time.perf_counter() - start)
        frame = {"ms": 1000 * np.median(seconds), "color": color.astype(float)}
        frame["renderer"] = GL.glGetString(GL.GL_RENDERER).decode()
        renderer.enable_depth_rendering()
        frame["depth"] = renderer.render()
        renderer.enable_segmentation_rendering()
        frame["segments"] = renderer.render()
    return frame


def draw_behind(wrapper, paths):
    command = [*wrapper, sys.executable, __file__, "--draw", *paths]
    return pickle.loads(subprocess.check_output(command, env={**os.environ, "MUJOCO_GL": "osmesa"}))


def compare(rastrum, paths):
    theirs, ours = draw_behind([], paths), draw_behind([rastrum, "gl", "--"], paths)
    ratios, agrees = [], True
    for (path, width), peer in theirs.items():
        own = ours[path, width]
        if "Rastrum" in peer["renderer"] or "Rastrum" not in own["renderer"]:
            sys.exit(f"MuJoCo has drawn on {peer['renderer']} and {own['renderer']}")
        psnr = 10 * np.log10(255**2 / max(np.mean((own["color"] - peer["color"]) ** 2), 1e-3))
        depth = np.isclose(own["depth"], peer["depth"], rtol=0.01).mean()
        segments = (own["segments"] == peer["segments"]).all(axis=-1).mean()
        agrees &= psnr >= LEAST_PSNR and min(depth, segments) >= LEAST_AGREEMENT
        ratios.append(peer["ms"] / own["ms"])
        print(
            f"{os.path.basename(path):18}{width:4} {peer['ms']:8.2f} ms {own['ms']:7.2f} ms"
            f" {ratios[-1]:5.1f}x {psnr:5.1f} dB, depth {depth:.1%}, segments {segments:.1%}"
        )
    print(f"geometric mean {np.exp(np.log(ratios).mean()):.1f}x, least {min(ratios):.1f}x")
    if not agrees:
        sys.exit("MuJoCo's frames differ too much from Mesa's")


if __name__ == "__main__":
    first, *models = sys.argv[1:]
    if first == "--draw":
        frames = {(path, size[0]): draw(path, *size) for path in models for size in SIZES}
        sys.stdout.buffer.write(pickle.dumps(frames))
    else:
        compare(first, models)
