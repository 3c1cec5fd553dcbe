"""What a detector finds in one image."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from detector.core.arrays import Array, Floats, Indices, Mask
from detector.core.errors import DetectorError

if TYPE_CHECKING:
    import supervision

_CELL_FORMATS = {"score": "{:.2f}", "probability": "{:.0%}", "id": "{}", "hidden": "{}"}
_ROWS_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Detections:
    """Columns of equal length, best first. Index with a mask, slice, number or list."""

    xyxy: Floats
    """(n, 4) boxes that fit the person."""
    scores: Floats
    """SVM margins."""
    probabilities: Floats | None = None
    """The calibrated chance that each box is a person. A model always gives these."""
    ids: Indices | None = None
    """Track numbers, once a tracker has seen the boxes."""
    hidden: Mask | None = None
    """Which tracked people were not seen, and were placed between their sightings."""

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: int | slice | list[int] | Indices | Mask) -> "Detections":
        rows = np.atleast_1d(np.arange(len(self))[index])
        return Detections(
            self.xyxy[rows],
            self.scores[rows],
            None if self.probabilities is None else self.probabilities[rows],
            None if self.ids is None else self.ids[rows],
            None if self.hidden is None else self.hidden[rows],
        )

    def crops(self, image: Array) -> list[Array]:
        """A copy of the pixels in each box, as far as it is within the array that was searched."""
        if not isinstance(image, np.ndarray):
            raise DetectorError("crops are cut from an array: pass detector.read_image(image)")
        edges = np.rint(self.xyxy).astype(int).clip(0)
        return [image[y0:y1, x0:x1].copy() for x0, y0, x1, y1 in edges]

    def to_table(self) -> dict[str, Array]:
        """The columns by name, as `pandas.DataFrame` takes them."""
        columns = dict(zip(("x0", "y0", "x1", "y1"), self.xyxy.T, strict=True)) | {
            "score": self.scores,
            "probability": self.probabilities,
            "id": self.ids,
            "hidden": self.hidden,
        }
        return {name: column.copy() for name, column in columns.items() if column is not None}

    def to_supervision(self) -> "supervision.Detections":
        """With class 0, the probabilities as `confidence`, and `score` and `hidden` in `data`."""
        import supervision

        table = self.to_table()
        return supervision.Detections(
            self.xyxy.copy(),
            confidence=table.get("probability", table["score"]),
            class_id=np.zeros(len(self), int),
            tracker_id=table.get("id"),
            data={name: table[name] for name in ("score", "hidden") if name in table},
        )

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        table = self[:_ROWS_SHOWN].to_table()
        head = "".join(f"<th>{name}</th>" for name in table)
        row = "".join(f"<td>{_CELL_FORMATS.get(name, '{:.0f}')}</td>" for name in table)
        rows = "".join(
            f"<tr>{row.format(*each)}</tr>" for each in zip(*table.values(), strict=True)
        )
        more = f", of which the first {_ROWS_SHOWN} are shown" if len(self) > _ROWS_SHOWN else ""
        return (
            f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>"
            f"<p>{len(self):,} found{more}</p>"
        )
