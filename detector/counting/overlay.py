"""Drawing a scene's shapes, their totals and a grid of coordinates."""

from itertools import cycle

import cv2
import numpy as np
import shapely

from detector.core.arrays import Floats, Pixels
from detector.counting.counts import Counts
from detector.counting.crossing import inward
from detector.counting.scene import Scene
from detector.output.drawing import Colour, label, unit_of

_LINE, _ZONE, _IGNORED = (255, 235, 60), (120, 225, 255), (200, 200, 200)
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_GRID_STEPS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


def draw_scene(canvas: Pixels, scene: Scene, counts: Counts | None = None) -> None:
    """In place. Each line's arrow points `in`."""
    unit = unit_of(canvas)
    view = shapely.box(0, 0, canvas.shape[1], canvas.shape[0])
    tags: list[tuple[str, Floats, Colour]] = []
    for polygon in scene.ignored.polygons:
        tags.append(("ignored", _outline(canvas, polygon & view, _IGNORED), _IGNORED))
    zones = counts.zones if counts else {}
    for name, polygon in scene.zones.items():
        text = f"{name}: {zones[name]['visits']} visits" if counts else name
        tags.append((text, _outline(canvas, polygon & view, _ZONE), _ZONE))
    # Neighbours' tags go at different heights, so that they do not cover each other.
    for (name, line), share in zip(scene.lines.items(), cycle((0.1, 0.2, 0.3))):
        if (shown := line & view).length:
            _outline(canvas, shown, _LINE)
            middle = shapely.get_coordinates(shown.centroid)[0]
            tail, tip = _pixels(middle + np.outer((0, 26 * unit), inward(line))).tolist()
            for colour, width in ((_BLACK, 4), (_LINE, 2)):
                cv2.arrowedLine(canvas, tail, tip, colour, round(width * unit), tipLength=0.4)
            ways = "{in} in, {out} out".format_map(counts.lines[name]) if counts else ""
            place = shapely.get_coordinates(shown.interpolate(share, normalized=True))
            tags.append((f"{name}: {ways}" if ways else name, place, _LINE))
    for text, points, colour in tags:
        if len(points):
            x, y = _pixels(points[points.sum(axis=1).argmin()]).tolist()
            label(canvas, text, (x, y), colour, unit)
    if counts:
        label(canvas, f"people: {counts.people}", (0, len(canvas)), _WHITE, unit)


def draw_grid(canvas: Pixels) -> None:
    (height, width), unit = canvas.shape[:2], unit_of(canvas)
    step = next((one for one in _GRID_STEPS if one >= 45 * unit), _GRID_STEPS[-1])
    for lines in (canvas, canvas.swapaxes(0, 1)):
        for n in range(round(unit)):
            # Light beside dark shows on any background.
            lines[n::step] = lines[n::step] // 2 + 128
            lines[n + round(unit) :: step] //= 2
    for x in range(step, width - step // 2, step):
        label(canvas, str(x), (x, 0), _WHITE, 0.8 * unit)
    for y in range(step, height, step):
        label(canvas, str(y), (0, y), _WHITE, 0.8 * unit)


def _outline(canvas: Pixels, shape: shapely.Geometry, colour: Colour) -> Floats:
    paths = [_pixels(shapely.get_coordinates(part)) for part in shapely.get_parts(shape)]
    for shade, width in ((_BLACK, 4), (colour, 2)):
        cv2.polylines(canvas, paths, False, shade, round(width * unit_of(canvas)), cv2.LINE_AA)
    return shapely.get_coordinates(shape)


def _pixels(points: Floats) -> Floats:
    return np.rint(points).astype(np.int32)
