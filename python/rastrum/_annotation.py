"""An object's masks and boxes in one view."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._scene import Object

Box = tuple[int, int, int, int]

# Two objects with one id are told apart by their depth, to within its rounding.
_DEPTH_SLACK = 1 + 1e-5


class Annotation:
    """One object, as `Scene.annotate` finds it.

    A box is (x, y, width, height) in pixels, as in COCO. "Whole" is as if no other object hid it;
    the picture's edges still cut it.

    object               The `Object`.
    id, class_id         As they were then.
    area, whole_area     In pixels.
    box, whole_box       `box` is None if none of it is visible.
    """

    def __init__(
        self,
        obj: Object,
        shape: tuple[int, ...],
        box: Box,
        visible: NDArray[Any],
        whole: NDArray[Any],
    ) -> None:
        self.object, self.id, self.class_id = obj, obj.id, obj.class_id
        self._shape, self._visible, self._whole = shape, visible, whole  # cropped to `box`
        self.area, self.whole_area = int(np.count_nonzero(visible)), int(np.count_nonzero(whole))
        self.whole_box = box
        self.box = _box(visible, *box[:2])

    @property
    def mask(self) -> NDArray[np.bool_]:
        """(height, width): where it is visible."""
        return self._uncropped(self._visible)

    @property
    def whole_mask(self) -> NDArray[np.bool_]:
        """(height, width): where it would be visible alone."""
        return self._uncropped(self._whole)

    def to_coco(self, image_id: int, id: int, *, whole: bool = False) -> dict[str, Any]:
        """An entry of COCO's `annotations`: its category is `class_id`, and its mask is runs."""
        by_columns = (self.whole_mask if whole else self.mask).ravel("F")
        starts = np.flatnonzero(np.diff(by_columns, prepend=False))
        counts = np.diff(starts, prepend=0, append=by_columns.size).tolist()
        return {
            "id": int(id),
            "image_id": int(image_id),
            "category_id": int(self.class_id),
            "segmentation": {"size": list(self._shape), "counts": counts},
            "area": self.whole_area if whole else self.area,
            "bbox": list(self.whole_box if whole else self.box or (0, 0, 0, 0)),
            "iscrowd": 0,
        }

    def _uncropped(self, cropped: NDArray[Any]) -> NDArray[np.bool_]:
        mask = np.zeros(self._shape, bool)
        mask[_slices(self.whole_box)] = cropped
        return mask

    def __repr__(self) -> str:
        return f"<rastrum.Annotation of id {self.id}: {self.area} of {self.whole_area} pixels>"


def annotation(
    obj: Object,
    ids: NDArray[Any],
    depth: NDArray[Any],
    all_ids: NDArray[Any],
    all_depth: NDArray[Any],
) -> list[Annotation]:
    """From the object drawn alone and the whole scene; none if it is out of the view."""
    if (box := _box(ids, 0, 0)) is None:
        return []
    crop = _slices(box)
    whole = ids[crop] > 0
    visible = whole & (ids[crop] == all_ids[crop]) & (depth[crop] <= all_depth[crop] * _DEPTH_SLACK)
    return [Annotation(obj, ids.shape, box, visible, whole)]


def _box(mask: NDArray[Any], left: int, top: int) -> Box | None:
    rows = np.flatnonzero(mask.max(axis=1)).tolist()
    if not rows:
        return None
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].max(axis=0)).tolist()
    return left + columns[0], top + rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1


def _slices(box: Box) -> tuple[slice, slice]:
    x, y, width, height = box
    return slice(y, y + height), slice(x, x + width)
