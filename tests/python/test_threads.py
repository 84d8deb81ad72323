"""Threads and forks."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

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
