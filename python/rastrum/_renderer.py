"""Drawing and picking, which are the same for a model and a scene."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from time import perf_counter
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import checked
from ._calls import interruptibly
from ._camera import Camera, to_fields
from ._errors import ArgumentError, warn
from ._frame import HIT_TYPE, OUTPUTS, Frame, Frames, Hit, Outputs
from ._options import Options, describe, split, to_library

_QUICK_SECONDS = 0.05
_MAX_QUICK_KINDS = 64
_COSTLY = ("style", "samples", "supersample", "environment", "shadow", "no_ao")

Views = tuple[Any, ...]
Destination = Outputs | Mapping[str, NDArray[Any]]


class Renderer:
    """What `Model` and `Scene` share. A frame never depends on earlier ones.

    Threads may share one. Their calls take turns, and each uses all of its threads.
    """

    _is_model: bool

    def __init__(self, core: _core.Renderer, name: str) -> None:
        self._core = core
        self.name = name
        self._warnings: dict[str, None] = {}
        # Kinds of frame that were quick, and so need no thread to be interruptible.
        self._quick: set[tuple[Any, ...]] = set()

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was left out so far. Each was also issued as a ModelWarning."""
        return tuple(self._warnings)

    def render(
        self,
        *,
        out: Destination | None = None,
        previous_camera: Camera | None = None,
        **options: Unpack[Options],
    ) -> Frame:
        """Draws one view; by default 512x512, framed and lit, on a transparent background.

        `out` has arrays to draw into: an earlier frame, or a dict such as {"depth": array}.
        `previous_camera` is for `flow`, if the camera has moved.
        The keywords, with their defaults in brackets:
        """
        outputs, values = self._split(options)
        given = to_library(values, self._is_model)
        arrays = _arrays(outputs, given.size[::-1], out)
        previous = _previous(previous_camera, given)
        (view,) = self._draw(((given, 0, previous),), arrays, values)
        if view[1]:
            self._report_blank(given, 1, 1)
        return Frame(arrays, view)

    render.__doc__ = (render.__doc__ or "") + describe()

    def render_many(
        self,
        cameras: Iterable[Camera | str | int],
        *,
        out: Destination | None = None,
        previous_cameras: Iterable[Camera] | None = None,
        **options: Unpack[Options],
    ) -> Frames:
        """Draws a view through each camera, into stacked arrays; otherwise like `render`.

        Small views are spread over the threads. They must have one size, which `size` can give.
        """
        outputs, values = self._split(options)
        if "camera" in values:
            raise ArgumentError("render_many takes its cameras first, and has no option camera")
        each = [to_library({**values, "camera": camera}, self._is_model) for camera in cameras]
        before: list[Any] = [None] * len(each) if previous_cameras is None else [*previous_cameras]
        if len(before) != len(each):
            raise ArgumentError("previous_cameras must hold one for each camera")
        views = tuple((a, 0, _previous(b, a)) for a, b in zip(each, before, strict=True))
        if len({given.size for given in each}) != 1:
            raise ArgumentError("render_many needs at least one camera, and all of one size")
        arrays = _arrays(outputs, (len(views), *views[0][0].size[::-1]), out)
        drawn = self._draw(views, arrays, values)
        if blank := sum(view[1] for view in drawn):
            self._report_blank(views[-1][0], blank, len(views))
        return Frames(arrays, drawn)

    def views(
        self,
        count: int | None = None,
        *,
        frames: int | None = None,
        random: bool = False,
        **options: Unpack[Options],
    ) -> Iterator[Frame]:
        """Draws `count` views in even steps around the model, from `azimuth` on, at one scale.

        With `frames`, each is drawn at that many moments over the whole animation. With `random`,
        they come from a sphere by `seed`, within `elevations`. `flow` is from the view before.
        """
        outputs, values = self._split(options)
        given = to_library(
            {**values, "random_views" if random else "views": count, "frames": frames},
            self._is_model,
        )
        blank = 0
        for index in range(given.count):
            arrays = _arrays(outputs, given.size[::-1], None)
            (view,) = self._draw(((given, index),), arrays, values)
            blank += view[1]
            if 0 < blank <= index or blank == given.count:
                self._report_blank(given, blank, given.count)
            yield Frame(arrays, view)

    def pick(self, x: float, y: float, **options: Unpack[Options]) -> Hit | None:
        """What `render` with these options shows in column x and row y; None for the background."""
        record = self.pick_many([(x, y)], **options)[0]
        if not record["id"]:
            return None
        return self._hit(dict(zip(record.dtype.names, record.item(), strict=True)))

    def pick_many(self, pixels: ArrayLike, **options: Unpack[Options]) -> NDArray[Any]:
        """Picks (n, 2) pixels. The records have a Hit's fields but `name`; a miss has the id 0.

        Their `object` is a place in `Scene.objects`, or -1.
        """
        values = self._split(options)[1]
        given = to_library(values, self._is_model)
        places = checked("pixels", pixels, np.float64, None, 2)
        size = given.size
        outside = places[~((places >= 0) & (places < size)).all(axis=1)]
        if len(outside):
            x, y = outside[0]
            raise ArgumentError(f"({x:g}, {y:g}) is not a pixel of a {size[0]}x{size[1]} picture")
        records = np.empty(len(places), HIT_TYPE)
        centers = (places + 0.5).astype(np.float32)
        self._call(("pick", len(places), *values), self._core.pick, given, centers, records)
        records["object"] = self._places_of(records["object"])
        return records

    def _split(self, options: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
        return split(options)

    def _call(self, kind: tuple[Any, ...], function: Any, *arguments: Any) -> Any:
        start = perf_counter()
        quick = kind in self._quick
        result = function(*arguments) if quick else interruptibly(function, *arguments)
        if perf_counter() - start > _QUICK_SECONDS:
            self._quick.discard(kind)
        elif not quick:
            self._quick = {kind} if len(self._quick) > _MAX_QUICK_KINDS else self._quick | {kind}
        return result

    def _draw(
        self, views: Views, arrays: dict[str, NDArray[Any]], values: dict[str, Any]
    ) -> list[_core.ViewFields]:
        kind = (len(views), views[0][0].size, *arrays, *values, *map(values.get, _COSTLY))
        drawn: list[_core.ViewFields]
        drawn, damaged = self._call(kind, self._core.draw, views, arrays)
        if warning := views[0][0].warning(self._core):
            self._warn_once(f"{self.name}: {warning}")
        for address, image in damaged:
            self._warn_of_image(address, image)
        return drawn

    def _report_blank(self, given: _core.Options, blank: int, count: int) -> None:
        given.check_blank(os.fsencode(self.name), blank, count)
        if self._is_model:  # a simulated camera often sees nothing
            self._warn_once(f"{self.name}: the camera sees nothing of the model")

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            warn(message)
            self._warnings[message] = None

    def _warn_of_image(self, address: int, image: int) -> None:
        raise NotImplementedError

    def _places_of(self, addresses: NDArray[np.int64]) -> ArrayLike:
        raise NotImplementedError

    def _hit(self, fields: dict[str, Any]) -> Hit:
        raise NotImplementedError

    def __reduce__(self) -> str:
        kind = type(self).__name__
        raise TypeError(f"a {kind} cannot be pickled: send its source, and load it there")


def _previous(camera: Camera | None, given: _core.Options) -> _core.CameraFields | None:
    if camera is None:
        return None
    return to_fields(camera if camera.size == given.size else camera.resized(given.size))


def _arrays(
    outputs: list[str], shape: tuple[int, ...], out: Destination | None
) -> dict[str, NDArray[Any]]:
    own = {} if out is None else out._arrays if isinstance(out, Outputs) else out
    arrays = {}
    for name in outputs if out is None else {**dict.fromkeys(outputs), **own}:
        if name not in OUTPUTS:
            raise ArgumentError(f"out has {name!r}, but the outputs are {', '.join(OUTPUTS)}")
        kind, channels = OUTPUTS[name]
        if name not in own:
            arrays[name] = np.empty(shape + channels, kind)
            continue
        array = arrays[name] = own[name]
        if (array.shape, array.dtype) != (shape + channels, kind) or not array.flags.carray:
            raise ArgumentError(
                f"{name} in out must be a writable, contiguous array of {kind} "
                f"with the shape {shape + channels}"
            )
        if any(np.may_share_memory(array, other) for key, other in own.items() if key < name):
            raise ArgumentError(f"{name} in out overlaps another of its arrays")
    if not arrays:
        raise ArgumentError("color=False needs depth, normals, ids or the like to draw instead")
    return arrays
