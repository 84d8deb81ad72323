"""`rastrum view` in a real window: xdotool works it, on an X server of the test's own."""

import json
import os
import select
import shutil
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import AWKWARD, COMMAND, TEAPOT, run_command, write_show

import rastrum

SIZE = (320, 240)
PATIENCE = 30  # seconds


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome


class Desktop:
    def __init__(self, display, screen):
        self.variables = {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        self.screen = screen
        self.viewer = None

    def xdotool(self, words):
        command = ["xdotool", *words.split()]
        return subprocess.run(command, env=self.variables, capture_output=True, text=True).stdout

    def open(self, model, *options):
        command = [COMMAND, "view", model, "--size=320x240", *options]
        self.viewer = subprocess.Popen(command, env=self.variables, stdout=subprocess.PIPE)
        self.window = wait_until(lambda: self.xdotool(f"search --name {model.name}")).strip()
        self.xdotool(f"windowmove {self.window} 0 0 windowfocus --sync {self.window}")

    def title(self):
        return self.xdotool(f"getwindowname {self.window}").strip()

    def pixels(self, size=SIZE):
        data = self.screen.read_bytes()  # an XWD file, which ends with the pixels
        width, height = struct.unpack_from(">II", data, 16)
        bgra = np.frombuffer(data[-4 * width * height :], np.uint8).reshape(height, width, 4)
        return bgra[: size[1], : size[0], 2::-1].astype(int)

    def wait_for(self, wanted, share=1.0):
        size = wanted.shape[1::-1]
        tolerance = 0 if share == 1 else 2
        wait_until(lambda: (abs(self.pixels(size) - wanted) <= tolerance).mean() >= share)

    def click(self, x, y):
        self.xdotool(f"mousemove {x} {y} click 1")
        assert select.select([self.viewer.stdout], [], [], PATIENCE)[0]
        return json.loads(self.viewer.stdout.readline())

    def drag(self, button, x, y):
        self.xdotool(f"mousemove 100 100 mousedown {button} mousemove {100 + x} {100 + y}")
        self.xdotool(f"mouseup {button}")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    options = "-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 640x480x24 -fbdir"
    with subprocess.Popen(["Xvfb", *options.split(), folder], stdout=subprocess.PIPE) as xvfb:
        yield f":{int(xvfb.stdout.readline())}", folder / "Xvfb_screen0"
        xvfb.terminate()


@pytest.fixture
def desktop(server):
    opened = Desktop(*server)
    yield opened
    with opened.viewer:
        opened.viewer.kill()


def picture(model, **options):
    return rastrum.render(model, **{"size": SIZE, "background": "30343a", **options}).color[..., :3]


def test_it_shows_the_commands_picture_at_any_size_and_style(desktop):
    desktop.open(TEAPOT, "--azimuth=70")
    desktop.wait_for(picture(TEAPOT, azimuth=70))
    desktop.xdotool(f"windowsize {desktop.window} 401 333")
    for style in "classic", "palette", "wire", "pbr":
        desktop.xdotool("key s")
        desktop.wait_for(picture(TEAPOT, azimuth=70, size=(401, 333), style=style))
    desktop.xdotool("key q")
    assert desktop.viewer.wait(PATIENCE) == 0


def test_a_click_picks_and_marks(desktop):
    desktop.open(TEAPOT)
    wanted = json.loads(run_command("pick", TEAPOT, 160, 140, "--size=320x240").stdout)
    assert desktop.click(160, 140) == wanted
    wait_until(lambda: f"Body, triangle {wanted['triangle']} at" in desktop.title())
    wait_until(lambda: desktop.pixels()[140, 160].tolist() == [255, 160, 32])
    assert desktop.click(5, 5) == {"hit": False}
    desktop.wait_for(picture(TEAPOT))


def test_panning_and_zooming_follow_the_pointer(desktop):
    desktop.open(TEAPOT, "--ortho", "--no-ao")  # occlusion's samples do not move with the picture
    start = picture(TEAPOT, ortho=True, ao=False)
    desktop.drag(3, 7, -5)
    desktop.wait_for(np.roll(start, (-5, 7), (0, 1)), share=0.995)

    def spot(x, y):
        return np.array(desktop.click(x, y)["position"])

    under, beside = spot(150, 130), spot(190, 130)
    desktop.xdotool("mousemove 150 130 click --repeat 2 --delay 1 4")
    assert_allclose(spot(150, 130), under, atol=1e-5)
    assert_allclose(spot(208, 130), beside, atol=1e-3)  # 40 pixels times 1.2 twice
    desktop.click(1, 1)
    desktop.xdotool("key r")
    desktop.wait_for(start)


def test_orbiting_turns_about_the_up_axis_and_stops_at_the_pole(desktop):
    block = AWKWARD / "stl-z-up.stl"
    desktop.open(block, "--azimuth=0", "--elevation=0", "--ortho")

    def direction(hit_a, hit_b, normal):
        assert_allclose(hit_a["normal"], normal, atol=1e-6)
        offset = np.subtract(hit_b["position"], hit_a["position"])
        return offset / np.linalg.norm(offset)

    desktop.xdotool("key --delay 1" + " Right" * 6)  # the left side comes into view
    up = direction(desktop.click(160, 140), desktop.click(160, 100), (-1, 0, 0))
    assert_allclose(up, (0, 0, 1), atol=1e-4)
    desktop.xdotool("mousemove 100 230 mousedown 1 mousemove 100 1 mouseup 1")
    up = direction(desktop.click(160, 140), desktop.click(160, 100), (0, 0, -1))
    assert_allclose(up, (-1, 0, 0), atol=1e-4)


def test_it_plays_pauses_and_then_sleeps(desktop, tmp_path):
    show = write_show(tmp_path)
    desktop.open(show, "--animation=Lift", "--time=1")
    desktop.wait_for(picture(show, time=1, hold="animation"))
    desktop.xdotool("key --delay 1" + " period" * 3)
    desktop.wait_for(picture(show, time=1.1, hold="animation"), share=0.9999)
    assert desktop.title() == "show.gltf - pbr - Lift 1.10 s, paused"

    desktop.xdotool("key space")
    seen = set()
    wait_until(lambda: seen.add(desktop.pixels().tobytes()) or len(seen) > 4)
    desktop.xdotool("key space")
    wait_until(lambda: desktop.title().endswith("paused"))

    def wakeups():
        status = Path(f"/proc/{desktop.viewer.pid}/status").read_text()
        return [line for line in status.splitlines() if "ctxt_switches" in line or "State" in line]

    def sleeps():
        before = wakeups()
        time.sleep(0.3)
        return wakeups() == before and "sleeping" in before[0]

    wait_until(sleeps)


def test_failures_are_messages(tmp_path):
    def view(command, *arguments):
        variables = {"PATH": str(tmp_path), "SDL_VIDEODRIVER": "offscreen"}
        done = subprocess.run(
            [command, "view", *arguments], env=variables, capture_output=True, text=True
        )
        return f"{done.returncode} {done.stderr}"

    assert view(COMMAND, TEAPOT).startswith("1 rastrum: cannot show a window: there is no display")
    assert view(COMMAND, "absent.glb").startswith("1 rastrum: absent.glb: ")
    assert view(COMMAND, TEAPOT, "--style=toon").startswith("2 rastrum: --style is ")
    alone = shutil.copy(COMMAND, tmp_path)
    assert view(alone, TEAPOT).startswith("1 rastrum: the viewer, rastrum-view, is neither")
    assert b"libSDL2" not in COMMAND.read_bytes()
