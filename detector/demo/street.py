"""The backdrop: houses, a pavement, and upright things that a detector could take for people."""

import numpy as np
from numpy.random import Generator

from detector.demo.canvas import HEIGHT, Canvas, ellipse, limb, rectangle

HORIZON = 170
KERB = 296
"""Where the houses meet the pavement."""

_WALLS = [(170, 96, 76), (196, 160, 122), (150, 110, 96), (205, 194, 176), (146, 152, 160)]
_PAINTS = [(38, 84, 92), (128, 44, 48), (48, 66, 110), (60, 96, 66), (196, 140, 56)]
_FRAME, _GLASS, _IRON = (232, 228, 218), (74, 96, 118), (52, 58, 62)
_STOREY = 112


def person_height(ground: float) -> float:
    """How tall an average person looks with their feet at this height in the scene."""
    return 0.72 * (ground - HORIZON)


def paint_street(canvas: Canvas, random: Generator) -> None:
    for top in range(0, KERB, 4):
        canvas.fill(
            rectangle(0, top, canvas.width, top + 4), (140 + top / 2, 184 + top / 3, 232 + top / 9)
        )
    left = random.uniform(-120, 0)
    while left < canvas.width:
        left = _house(canvas, random, left)
    _pavement(canvas, random)
    things = [_tree, _lamp, _bollard, _bin, _sign]
    for place, x in enumerate(np.arange(random.uniform(10, 90), canvas.width, 115)):
        if place % len(things) == 0:
            random.shuffle(things)
        x, ground = x + random.uniform(-25, 25), KERB + random.uniform(10, 20)
        paint_shadow(canvas, x, ground, 14)
        things[place % len(things)](canvas, random, x, ground)


def paint_shadow(canvas: Canvas, x: float, ground: float, radius: float) -> None:
    for spread in (1, 0.7):
        shape = ellipse((x + radius / 4, ground - 1), spread * radius * np.array([1, 0.18]))
        canvas.fill(shape, (20, 22, 34), opacity=0.16)


def _house(canvas: Canvas, random: Generator, left: float) -> float:
    """Paint one house and give its right edge."""
    bays, bay = int(random.integers(2, 5)), random.uniform(56, 68)
    right, top = left + bays * bay, random.uniform(24, 72)
    wall, paint = random.choice(_WALLS) * random.uniform(0.9, 1.08), random.choice(_PAINTS)
    canvas.fill(rectangle(left, top, right, KERB), wall, "brick")
    canvas.fill(rectangle(left, KERB - 14, right, KERB), 0.7 * wall, "gravel")
    canvas.fill(rectangle(left, top, right, top + 13), _IRON, opacity=0.3)
    canvas.fill(rectangle(left - 3, top, right + 3, top + 8), _FRAME)
    canvas.fill(rectangle(left, top + 8, left + 2, KERB), _IRON)
    door, eaves = random.integers(bays), KERB - _STOREY
    for number in range(bays):
        x = left + (number + 0.5) * bay
        _window(canvas, random, x, eaves - 86)
        if number == door:
            canvas.fill(rectangle(x - 23, eaves + 10, x + 23, KERB), _FRAME)
            canvas.fill(rectangle(x - 19, eaves + 14, x + 19, KERB), paint)
            canvas.fill(rectangle(x - 12, eaves + 22, x + 12, eaves + 56), _GLASS)
            canvas.fill(rectangle(x - 12, eaves + 66, x + 12, KERB - 10), 0.8 * paint)
        else:
            _window(canvas, random, x, eaves + 20)
    canvas.fill(rectangle(left + 2, eaves - 10, right, eaves + 2), paint)
    return right


def _window(canvas: Canvas, random: Generator, x: float, top: float) -> None:
    bottom = top + 56
    canvas.fill(rectangle(x - 18, top, x + 18, bottom), _FRAME)
    glass = np.multiply(_GLASS, random.uniform(0.7, 1.3))
    canvas.fill(rectangle(x - 15, top + 3, x + 15, bottom - 3), glass)
    glint = np.array([[x - 15, top + 3], [x + 15, top + 3], [x - 15, top + random.uniform(20, 52)]])
    canvas.fill(glint, 1.25 * glass)
    canvas.fill(rectangle(x - 0.7, top, x + 0.7, bottom), _FRAME)
    canvas.fill(rectangle(x - 18, top + 20, x + 18, top + 21.4), _FRAME)
    canvas.fill(rectangle(x - 21, bottom, x + 21, bottom + 4), np.multiply(_FRAME, 0.8))


def _pavement(canvas: Canvas, random: Generator) -> None:
    stone = np.array([176, 171, 162]) * random.uniform(0.85, 1.1)
    canvas.fill(rectangle(0, KERB, canvas.width, HEIGHT), stone, "gravel")
    middle, spread = canvas.width / 2, (HEIGHT - HORIZON) / (KERB - HORIZON)
    for x in np.arange(-middle - random.uniform(0, 44), middle, 44):
        joint = limb((middle + x, KERB), (middle + x * spread, HEIGHT), 0.1, 0.4)
        canvas.fill(joint, 0.85 * stone)
    for y in HORIZON + (KERB - HORIZON) / np.linspace(1, 0.42, 8):
        canvas.fill(rectangle(0, y, canvas.width, y + 0.4), 0.85 * stone)
    canvas.fill(rectangle(0, KERB, canvas.width, KERB + 4), _IRON, opacity=0.25)
    canvas.fill(rectangle(0, HEIGHT - 22, canvas.width, HEIGHT), (96, 134, 66), "grass")
    canvas.fill(rectangle(0, HEIGHT - 26, canvas.width, HEIGHT - 21), 1.15 * stone, "gravel")


def _tree(canvas: Canvas, random: Generator, x: float, ground: float) -> None:
    crown = np.array([x + random.uniform(-6, 6), ground - random.uniform(150, 175)])
    canvas.fill(limb((x, ground - 5), crown, 6, 3.5), (92, 72, 56), "grass")
    for light in np.linspace(0.6, 1.15, 26):
        centre = crown + random.uniform(-1, 1, 2) * (34, 38) - 14 * (light - 0.8)
        leaves = ellipse(centre, random.uniform(13, 23, 2))
        canvas.fill(leaves, light * np.array([88, 132, 62]), "grass")


def _lamp(canvas: Canvas, random: Generator, x: float, ground: float) -> None:
    top = ground - random.uniform(170, 195)
    canvas.fill(limb((x, ground - 4), (x, ground - 40), 4.5, 3), _IRON)
    canvas.fill(limb((x, ground - 4), (x, top), 2.4, 1.6), _IRON)
    canvas.fill(ellipse((x, top - 8), (8, 9)), (252, 244, 208))
    canvas.fill(np.array([[x - 11, top - 12], [x + 11, top - 12], [x, top - 22]]), _IRON)


def _bollard(canvas: Canvas, random: Generator, x: float, ground: float) -> None:
    top = ground - random.uniform(45, 75)
    canvas.fill(limb((x, ground - 5), (x, top), 6, 4.5), _IRON)
    canvas.fill(ellipse((x, top - 7), 6), _IRON)
    canvas.fill(rectangle(x - 4.5, top + 5, x + 4.5, top + 9), _FRAME)


def _bin(canvas: Canvas, random: Generator, x: float, ground: float) -> None:
    top, paint = ground - random.uniform(50, 70), random.choice(_PAINTS)
    canvas.fill(np.vstack([ellipse((x, top), 14), ellipse((x, ground - 2), (13, 2))]), paint)
    canvas.fill(rectangle(x + 7, top, x + 13, ground - 1), 0.75 * paint)
    canvas.fill(rectangle(x - 8, top - 2, x + 8, top + 4), (24, 24, 28))


def _sign(canvas: Canvas, random: Generator, x: float, ground: float) -> None:
    top = ground - random.uniform(95, 135)
    canvas.fill(rectangle(x - 1.5, top, x + 1.5, ground), (120, 126, 130))
    canvas.fill(ellipse((x, top), 13), _FRAME)
    canvas.fill(ellipse((x, top), 11), random.choice([(190, 48, 44), (44, 92, 170)]))
    canvas.fill(rectangle(x - 7, top - 1.5, x + 7, top + 1.5), _FRAME)
