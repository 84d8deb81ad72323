"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import TEAPOT

import rastrum


def test_threads_share_a_model():
    model = rastrum.load(TEAPOT)

    def job(index):
        options = {"size": 32 + 8 * index, "azimuth": 15 * index}
        with pytest.raises(ValueError, match=f"elevation is {100 + index}"):
            model.render(elevation=100 + index)
        hit = model.pick(16 + 4 * index, 16 + 4 * index, **options)
        return model.render(**options).encode(), hit.triangle, model.bounds().tolist()

    wanted = list(map(job, range(24)))
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(job, range(24))) == wanted


def test_python_runs_while_the_library_works(tmp_path):
    """Loading from a pipe can end only if this thread gets to write."""
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(rastrum.load, tmp_path / "pipe")
        (tmp_path / "pipe").write_bytes(TEAPOT.read_bytes())
        assert not loading.result().render(size=16).blank


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="needs /proc")
def test_open_models_hold_no_threads():
    rastrum.render(TEAPOT)
    before = len(os.listdir("/proc/self/task"))
    models = [rastrum.load(TEAPOT) for _ in range(10)]
    for model in models:
        model.render(size=256)
    assert len(os.listdir("/proc/self/task")) <= before + os.cpu_count() - 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_model_works_after_a_fork():
    models = [rastrum.load(TEAPOT)]
    wanted = models[0].render().color

    def child():
        assert_array_equal(models.pop().render(), wanted)
        assert_array_equal(rastrum.render(TEAPOT), wanted)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_draws_gives_a_working_child():
    model = rastrum.load(TEAPOT)
    wanted = model.render(size=32).color
    drawing, stop = threading.Event(), threading.Event()

    def keep_drawing():
        while not stop.is_set():
            model.render(size=600)
            drawing.set()

    def child():
        assert_array_equal(model.render(size=32), wanted)

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(keep_drawing) for _ in range(2)]
        try:
            assert drawing.wait(60)
            for _ in range(3):
                process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
                process.start()
                process.join(60)
                assert process.exitcode == 0
        finally:
            stop.set()
    assert [job.exception() for job in jobs] == [None, None]


def test_ctrl_c_does_not_wait_for_a_load(tmp_path):
    """The pipe stays open until the interrupt has come, so the load cannot end by itself."""
    os.mkfifo(tmp_path / "pipe")
    interrupted = threading.Event()

    def press():
        with open(tmp_path / "pipe", "wb"):
            os.kill(os.getpid(), signal.SIGINT)
            return interrupted.wait(30)

    with ThreadPoolExecutor(1) as pool:
        in_time = pool.submit(press)
        with pytest.raises(KeyboardInterrupt):
            rastrum.load(tmp_path / "pipe")
        interrupted.set()
    assert in_time.result()


def test_ctrl_c_ends_a_drawing_and_leaves_the_model_usable():
    model = rastrum.load(TEAPOT, threads=1)
    wanted = model.render(size=32).color
    cameras = [model.render(size=64).camera] * 5000
    depth = np.full((len(cameras), 64, 64), -1, np.float32)

    def press():
        while depth[0, 0, 0] < 0:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.render_many(cameras, out={"depth": depth})
    assert_array_equal(model.render(size=32), wanted)
    assert (depth[:, 0, 0] < 0).any()
