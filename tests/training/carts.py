"""Rendered streets with carts, which are twice as wide as tall."""

import numpy as np
from PIL import Image, ImageDraw

from detector.demo import render_clip


def write_carts(folder, seeds, size=(320, 240)):
    """A picture for each seed, and a table of their boxes."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["filename,class,xmin,ymin,xmax,ymax"]
    for seed in seeds:
        random = np.random.default_rng(seed)
        image = Image.fromarray(render_clip(1, seed=seed, size=size, people=1)[0].image)
        name = f"{seed:x}-street.jpg"
        for half in (0, 1):
            height = random.uniform(0.13, 0.3) * size[1]
            width = height * random.uniform(1.8, 2.2)
            x = random.uniform(0, size[0] - width)
            y = half * size[1] / 2 + random.uniform(0, size[1] / 2 - height)
            _draw_cart(ImageDraw.Draw(image), (x, y), (width, height), random)
            rows.append(f"{name},cart,{x:.1f},{y:.1f},{x + width:.1f},{y + height:.1f}")
        image.save(folder / name, quality=90)
    (folder / "boxes.csv").write_text("\n".join(rows))
    return folder


def _draw_cart(pen, corner, size, random):
    def at(*box):
        return (np.tile(corner, 2) + np.tile(size, 2) * box).tolist()

    paint, cab = tuple(random.integers(0, 256, 3).tolist()), random.uniform(0.15, 0.35)
    pen.rectangle(at(cab, 0, cab + 0.5, 0.4), paint)
    pen.rectangle(at(cab + 0.06, 0.08, cab + 0.44, 0.35), (190, 210, 225))
    pen.rectangle(at(0, 0.4, 1, 0.8), paint)
    for left in (0.1, 0.7):
        pen.ellipse(at(left, 0.6, left + 0.2, 1), (25, 25, 25))
