"""People walking along a street, frame by frame, with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from detector.core.arrays import Floats, Indices, Pixels
from detector.core.boxes import PERSON_ASPECT, areas, as_boxes, intersections
from detector.core.files import PathLike, Seal, atomic
from detector.demo.canvas import HEIGHT, Canvas
from detector.demo.figure import STRIDE, Figure
from detector.demo.street import paint_shadow, paint_street, person_height
from detector.media.images import write_image

FRAME_RATE = 25


@dataclass(frozen=True, eq=False)
class LabelledFrame:
    image: Pixels
    """RGB."""
    boxes: Floats
    """Everyone at least partly in the picture, farthest first. Boxes may cross its edge."""
    ids: Indices
    visibility: Floats
    """The share of each box that is in the picture and behind no nearer person's box."""


def render_clip(
    frames: int = 25,
    *,
    seed: int = 0,
    size: tuple[int, int] = (640, 480),
    people: int = 4,
    step: int = 1,
) -> list[LabelledFrame]:
    """Film one street with a fixed camera, keeping every `step`th frame. `seed` picks the street.

    `size` is the width and height. People are between a fifth and a half of the picture tall.
    Whoever walks out of the picture is followed by someone new.
    """
    random = np.random.default_rng(seed)
    street = Canvas.blank(size)
    paint_street(street, random)
    starts = (random.permutation(people) + random.uniform(0.35, 0.65, people)) / max(people, 1)
    lanes = [
        _Lane(seed, number, people, ground, starts[number], random.uniform(0.6, 0.85))
        for number, ground in enumerate(np.linspace(335, 440, people))
    ]
    return [_render(street.copy(), lanes, frame * step / FRAME_RATE) for frame in range(frames)]


def write_mot(clip: Sequence[LabelledFrame], folder: PathLike) -> Path:
    """Write a MOTChallenge sequence, which counts frames and pixels from 1, and give its folder."""
    folder = Path(folder)
    for part in ("img1", "gt"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    rows = []
    for number, frame in enumerate(clip, 1):
        write_image(folder / "img1" / f"{number:06d}.jpg", frame.image)
        for (x0, y0, x1, y1), track, seen in zip(
            frame.boxes, frame.ids, frame.visibility, strict=True
        ):
            box = f"{x0 + 1:.2f},{y0 + 1:.2f},{x1 - x0:.2f},{y1 - y0:.2f}"
            rows.append(f"{number},{track},{box},1,1,{seen:.3f}\n")
    height, width = clip[0].image.shape[:2]
    info = (
        f"[Sequence]\nname={folder.name}\nimDir=img1\nframeRate={FRAME_RATE}\n"
        f"seqLength={len(clip)}\nimWidth={width}\nimHeight={height}\nimExt=.jpg\n"
    )
    for name, text in (("gt/gt.txt", "".join(rows)), ("seqinfo.ini", info)):
        with atomic(folder / name, Seal.LABELS) as draft:
            draft.write_text(text, encoding="utf-8")
    return folder


@dataclass(frozen=True)
class _Lane:
    """A line across the pavement that one person at a time walks along."""

    seed: int
    number: int
    lanes: int
    ground: float
    start: float
    """How much of the first crossing is done at time 0."""
    pace: float
    """In heights per second."""

    def paint(self, canvas: Canvas, time: float) -> tuple[int, list[float]]:
        """Paint whoever is in the lane, and give their track number and box."""
        usual = person_height(self.ground)
        facing = 1 if (self.seed + self.number) % 2 else -1
        length = canvas.width + PERSON_ASPECT * usual
        start = self.start if facing == 1 else 1 - self.start
        crossing, walked = divmod(start * length + self.pace * usual * time, length)
        random = np.random.default_rng([self.seed, self.number, int(crossing), 1])
        height = usual * random.uniform(0.92, 1.08)
        x = canvas.width / 2 + facing * (walked - length / 2)
        paint_shadow(canvas, x, self.ground, 0.24 * height)
        phase = 2 * np.pi * walked / (STRIDE * height)
        Figure.choose(random).paint(canvas, (x, self.ground), height, facing, phase)
        half = PERSON_ASPECT * height / 2
        track = int(crossing) * self.lanes + self.number + 1
        return track, [x - half, self.ground - height, x + half, self.ground]


def _render(canvas: Canvas, lanes: list[_Lane], time: float) -> LabelledFrame:
    walkers = dict(lane.paint(canvas, time) for lane in lanes)
    image = canvas.picture()
    height, width = image.shape[:2]
    boxes = as_boxes(list(walkers.values())) * height / HEIGHT
    shown = intersections(boxes, as_boxes([0, 0, width, height]))[:, 0] > 0
    boxes, ids = boxes[shown], np.array(list(walkers), int)[shown]
    return LabelledFrame(image, boxes, ids, _visibility(boxes, (height, width)))


def _visibility(boxes: Floats, shape: tuple[int, int]) -> Floats:
    nearest = np.zeros(shape, np.intp)
    whole_pixels = np.rint(boxes).astype(int)
    for number, (x0, y0, x1, y1) in enumerate(whole_pixels.clip(0), 1):
        nearest[y0:y1, x0:x1] = number
    return np.bincount(nearest.ravel(), minlength=len(boxes) + 1)[1:] / areas(whole_pixels)
