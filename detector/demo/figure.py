"""A walking figure. Lengths are fractions of its height; x points the way it walks and y up."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from detector.core.arrays import Floats
from detector.demo.canvas import Canvas, ellipse, limb

STRIDE = 0.8
"""The ground covered by two steps."""

_SKINS = [(238, 198, 170), (214, 164, 128), (168, 116, 84), (112, 76, 56)]
_HAIRS = [(34, 28, 26), (70, 46, 32), (150, 108, 60), (150, 148, 146)]
_TROUSERS = [(40, 52, 84), (36, 36, 42), (66, 88, 124), (112, 96, 74), (74, 76, 82)]
_TOPS = [
    (184, 52, 48),
    (44, 88, 156),
    (226, 176, 56),
    (46, 116, 96),
    (228, 226, 220),
    (48, 48, 56),
    (116, 68, 132),
    (216, 112, 56),
]

_Part = tuple[Floats, Floats]
"""The points of a convex shape, and its colour."""


@dataclass(frozen=True, eq=False)
class Figure:
    skin: Floats
    hair: Floats
    top: Floats
    trousers: Floats
    build: float
    """Scales the thickness of the body and limbs."""
    turn: float
    """0 is seen from the side, and 1 from the front."""
    hem: float
    hair_length: float
    long_sleeves: bool

    @classmethod
    def choose(cls, random: Generator) -> "Figure":
        skin, hair, top, trousers = (
            random.choice(colours) * random.uniform(0.85, 1.1)
            for colours in (_SKINS, _HAIRS, _TOPS, _TROUSERS)
        )
        return cls(
            skin,
            hair,
            top,
            trousers,
            build=random.uniform(0.92, 1.18),
            turn=random.uniform(0.35, 0.75),
            hem=random.choice([0.5, 0.48, 0.4]),
            hair_length=random.choice([0.0, 0.0, 0.04, 0.1]),
            long_sleeves=bool(random.random() < 0.7),
        )

    def paint(
        self, canvas: Canvas, feet: tuple[float, float], height: float, facing: int, phase: float
    ) -> None:
        """Paint it between `feet` and `height` above, `phase` radians into its stride."""
        parts = list(self._parts(phase))
        sole = min(points[:, 1].min() for points, _ in parts)
        scale = np.array([facing, -1]) * height / (1 - sole)
        for points, colour in parts:
            outline = feet + (points - (0, sole)) * scale
            canvas.fill(outline, 0.8 * colour)
            # The light comes from the left, and leaves a rim of shade on the right.
            lit = outline.copy()
            lit[:, 0] -= 0.014 * height * (outline[:, 0] > outline[:, 0].mean())
            canvas.fill(lit, colour)

    def _parts(self, phase: float) -> Iterator[_Part]:
        """Far side first. Each arm swings with the opposite leg."""
        far = [*self._arm(1, phase), *self._leg(1, phase + np.pi)]
        yield from ((points, 0.82 * colour) for points, colour in far)
        yield from self._leg(-1, phase)
        yield from self._body()
        yield from self._arm(-1, phase + np.pi)

    def _body(self) -> Iterator[_Part]:
        half_width = self.build * (0.055 + 0.06 * self.turn)
        shoulders = ellipse((0.004, 0.785), (half_width, 0.052))
        hem = ellipse((0, self.hem), (0.92 * half_width, 0.012))
        yield limb((0.004, 0.82), (0.01, 0.9), 0.026, 0.024), 0.88 * self.skin
        yield np.vstack([shoulders, hem]), self.top
        yield limb((0.008, 0.946), (-0.012, 0.935 - self.hair_length), 0.054, 0.038), self.hair
        yield ellipse((0.024, 0.918), (0.039, 0.052)), self.skin
        yield ellipse((0.012, 0.972), (0.047, 0.022)), self.hair

    def _leg(self, side: int, phase: float) -> Iterator[_Part]:
        swing = 0.08 + 0.34 * np.sin(phase)
        bend = 0.08 + 0.8 * max(np.cos(phase + 0.6), 0) ** 2
        hip = np.array([0.048 * side * self.turn, 0.52])
        knee = self._joint(hip, 0.24, swing)
        ankle = self._joint(knee, 0.245, swing - bend)
        toe = self._joint(ankle - (0, 0.014), 0.085, np.pi / 2 + 0.7 * (swing - bend))
        yield limb(ankle - (0, 0.01), toe, 0.024, 0.015), 0.7 * self.hair
        yield limb(knee, ankle, 0.036 * self.build, 0.025), self.trousers
        yield limb(hip, knee, 0.053 * self.build, 0.036 * self.build), self.trousers

    def _arm(self, side: int, phase: float) -> Iterator[_Part]:
        swing = 0.34 * np.sin(phase) - 0.04
        shoulder = np.array([0.11 * side * self.turn * self.build, 0.785])
        elbow = self._joint(shoulder, 0.165, swing)
        wrist = self._joint(elbow, 0.135, 1.4 * swing + 0.35)
        sleeve = 0.92 * self.top
        yield ellipse(wrist + 0.2 * (wrist - elbow), (0.018, 0.027)), self.skin
        yield limb(elbow, wrist, 0.026, 0.019), sleeve if self.long_sleeves else self.skin
        yield limb(shoulder, elbow, 0.033 * self.build, 0.027), sleeve

    def _joint(self, start: Floats, length: float, angle: float) -> Floats:
        """The far end of a bone that hangs `angle` forward of straight down."""
        foreshortening = np.sqrt(1 - self.turn**2)
        return start + length * np.array([foreshortening * np.sin(angle), -np.cos(angle)])
