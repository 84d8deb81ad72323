"""Renders many models on a Dask cluster. A bad model fails alone."""

import os
import pickle
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar, Unpack

from distributed import Client, KilledWorker, as_completed
from distributed.protocol.pickle import dumps

from ._arrays import Path
from ._errors import ArgumentError, Error
from ._frame import Frame
from ._model import Limits, Model, Source, load
from ._options import Options, check_keys

__all__ = ["Outcome", "map_models", "render_all"]

T = TypeVar("T")

_TASKS_AT_ONCE = 10_000  # more would only weigh on the scheduler


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What became of one model: a value, or else an error."""

    value: T | None = None
    error: BaseException | None = None
    warnings: tuple[str, ...] = ()


_Task = Callable[[], Outcome[Any]]


def render_all(
    client: Client,
    models: Iterable[Source],
    *,
    save_to: Iterable[Path] | None = None,
    root: Path | None = None,
    threads: int = 1,
    limits: Limits | None = None,
    **options: Unpack[Options],
) -> list[Outcome[Frame]]:
    """Renders each model once, and returns the outcomes in the same order.

    Paths are as the workers see them. With `save_to`, a picture's path for each model, the workers
    write the pictures and no frames come back. `root`, `threads` and `limits` are those of `load`.
    """
    check_keys(options)
    sources = list(models)
    paths = [None] * len(sources) if save_to is None else _checked_paths(save_to, len(sources))
    opener = partial(load, root=root, threads=threads, limits=limits)
    jobs = (partial(_render, options, path) for path in paths)
    return _run(client, [partial(_work, opener, *pair) for pair in zip(jobs, sources, strict=True)])


def map_models(
    client: Client,
    function: Callable[[Model], T],
    models: Iterable[Source],
    *,
    root: Path | None = None,
    threads: int = 1,
    limits: Limits | None = None,
) -> list[Outcome[T]]:
    """Loads each model on a worker and calls `function` on it there; otherwise like `render_all`.

    If a worker is lost, the function may run twice for a model.
    """
    opener = partial(load, root=root, threads=threads, limits=limits)
    return _run(client, [partial(_work, opener, function, source) for source in models])


def _checked_paths(save_to: Iterable[Path], count: int) -> list[Any]:
    paths = [] if isinstance(save_to, str | os.PathLike) else list(save_to)
    if len(paths) != count or len({os.path.normpath(path) for path in paths}) != count:
        raise ArgumentError("save_to must hold a different path for each model")
    return paths


def _render(options: Options, path: Path | None, model: Model) -> Frame | None:
    frame = model.render(**options)
    if path is None:
        return frame
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    frame.save(path)
    return None


def _work(
    opener: Callable[[Source], Model], function: Callable[[Model], T], source: Source
) -> Outcome[T]:
    try:
        model = opener(source)
        return Outcome(function(model), None, model.warnings)
    except Exception as error:
        return Outcome(error=error)


def _packed(task: _Task) -> tuple[bytes, str]:
    """The outcome travels as bytes, so that one which cannot be pickled or unpickled fails alone.

    The text stands in for it then.
    """
    outcome = task()
    text = f"{type(outcome.error).__name__}: {outcome.error}" if outcome.error else ""
    try:
        return dumps(outcome), text
    except Exception as error:
        return b"", text or f"the value cannot be pickled: {error}"


def _unpack(data: bytes, text: str) -> Outcome[Any]:
    try:
        outcome: Outcome[Any] = pickle.loads(data)
    except Exception as error:
        return Outcome(error=Error(text or f"the value cannot be unpickled: {error}"))
    return outcome


def _run(client: Client, tasks: list[_Task]) -> list[Outcome[Any]]:
    outcomes = dict(_gather(client, enumerate(tasks)))
    # When a model crashes a worker, Dask also blames the tasks that were there with it.
    for index, outcome in outcomes.items():
        if isinstance(outcome.error, KilledWorker):
            outcomes.update(_gather(client, iter([(index, tasks[index])])))
    return [outcomes[index] for index in range(len(tasks))]


def _gather(
    client: Client, tasks: Iterator[tuple[int, _Task]]
) -> Iterator[tuple[int, Outcome[Any]]]:
    running = as_completed(loop=client.loop)
    indices: dict[str, int] = {}
    while True:
        for index, task in islice(tasks, _TASKS_AT_ONCE - len(indices)):
            future = client.submit(_packed, task, key=f"rastrum-{uuid.uuid4().hex}")
            indices[future.key] = index
            running.add(future)
        if not indices:
            return
        future = next(running)
        try:
            outcome = _unpack(*future.result())
        except KilledWorker as error:
            outcome = Outcome(error=error)
        yield indices.pop(future.key), outcome
