"""A real Dask cluster of processes, on the loopback interface."""

import os
import shutil
import signal
import subprocess

import dask
import pytest
from distributed import Client, KilledWorker, LocalCluster
from numpy.testing import assert_array_equal
from support import AWKWARD, COMMAND, TEAPOT, code_blocks, run_examples

import rastrum
from rastrum.dask import map_models, render_all

GOOD = [TEAPOT, *(AWKWARD / f"clean.{suffix}" for suffix in ("stl", "obj", "ply", "gltf", "3mf"))]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {
        "distributed.scheduler.allowed-failures": 1,  # each further one costs a worker's start
        "distributed.comm.timeouts.connect": "10s",  # to a worker that is gone
        "distributed.worker.multiprocessing-method": "forkserver",
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
    }
    addresses = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        dask.config.set(settings),
        LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


def test_a_bad_model_fails_alone(client):
    models = [TEAPOT, AWKWARD / "stl-truncated.stl", TEAPOT.read_bytes(), "absent.glb"]
    first, cut, data, absent, bare = render_all(
        client, [*models, AWKWARD / "obj-missing-mtl.obj"], size=64, depth=True
    )
    wanted = rastrum.render(TEAPOT, size=64, depth=True)
    for outcome in first, data:
        assert (outcome.error, outcome.warnings) == (None, ())
        assert_array_equal(outcome.value.color, wanted.color)
        assert_array_equal(outcome.value.depth, wanted.depth)
    assert isinstance(cut.error, rastrum.FormatError)
    assert "stl-truncated.stl" in str(cut.error)
    assert isinstance(absent.error, rastrum.FileError)
    assert "absent.mtl" in bare.warnings[0]


def test_workers_save_pictures(client, tmp_path, monkeypatch):
    monkeypatch.setattr("rastrum.dask._TASKS_AT_ONCE", 2)
    paths = [tmp_path / "new" / f"{model.name}.png" for model in GOOD]
    assert not any(outcome.error for outcome in render_all(client, GOOD, save_to=paths, size=64))
    for model, path in zip(GOOD, paths, strict=True):
        assert path.read_bytes() == rastrum.render(model, size=64).encode()
    with pytest.raises(ValueError, match="a different path"):
        render_all(client, GOOD[:2], save_to=[paths[0], paths[0]])
    with pytest.raises(TypeError, match="try 'size'"):
        render_all(client, GOOD, sise=64)


def test_the_manuals_examples_run(client, tmp_path, monkeypatch):
    client.run(os.chdir, str(tmp_path))
    with dask.config.set({"scheduler-address": client.scheduler.address}):
        names = run_examples("clusters.md", tmp_path, monkeypatch)
    assert [outcome.error for outcome in names["outcomes"]] == [None]
    assert (tmp_path / "pictures/teapot.glb.png").read_bytes() == rastrum.render(TEAPOT).encode()


def test_the_tasks_of_the_slurm_array_draw_each_model_once(tmp_path):
    (tmp_path / "models").mkdir()
    for model in GOOD:
        shutil.copy(model, tmp_path / "models")
    (script,) = code_blocks("clusters.md", "sh")
    assert "--array=1-20" in script
    for task in range(1, 21):
        variables = {"PATH": str(COMMAND.parent), "SLURM_ARRAY_TASK_ID": str(task)}
        subprocess.run(["/bin/sh", "-c", script], cwd=tmp_path, env=variables, check=True)
    lines = "".join(log.read_text() for log in tmp_path.glob("shard-*.jsonl")).splitlines()
    assert len(lines) == len(GOOD)
    pictures = sorted(path.read_bytes() for path in tmp_path.glob("pictures/*.png"))
    assert pictures == sorted(rastrum.render(model).encode() for model in GOOD)


def test_a_lost_worker_changes_no_pixel(client, tmp_path):
    marker = tmp_path / "killed"

    class Ambush:
        """A path whose first use kills the worker."""

        def __fspath__(self):
            if not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return str(TEAPOT)

    outcomes = render_all(client, [*GOOD * 2, Ambush(), *GOOD * 2], size=96)
    assert marker.exists()
    for model, outcome in zip([*GOOD * 2, TEAPOT, *GOOD * 2], outcomes, strict=True):
        assert_array_equal(outcome.value.color, rastrum.render(model, size=96).color)


def test_a_model_that_crashes_every_worker_fails_alone(client):
    def corner(model):
        if model.name.endswith(".ply"):
            os._exit(1)
        return model.bounds()[1].tolist()

    for model, outcome in zip(GOOD, map_models(client, corner, GOOD), strict=True):
        if model.suffix == ".ply":
            assert isinstance(outcome.error, KilledWorker)
        else:
            assert outcome.value == corner(rastrum.load(model))


def test_an_exception_or_value_that_cannot_be_unpickled_fails_alone(client):
    class TwoPartError(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} {second}")

    def job(model):
        if model.name.endswith(".ply"):
            raise TwoPartError("no", "clouds")
        return {".obj": TwoPartError("a", "value"), ".stl": model}.get(model.name[-4:], 1)

    outcomes = dict(
        zip((model.suffix for model in GOOD), map_models(client, job, GOOD), strict=True)
    )
    assert str(outcomes.pop(".ply").error) == "TwoPartError: no clouds"
    assert outcomes.pop(".obj").error
    assert "cannot be pickled" in str(outcomes.pop(".stl").error)
    assert [outcome.value for outcome in outcomes.values()] == [1, 1, 1]
