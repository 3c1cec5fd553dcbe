"""Where people spent their time."""

import io

import numpy as np
from PIL import Image

from detector.core.arrays import Pixels
from detector.core.shapes import feet
from detector.counting.scene import Scene
from detector.results import Result

_CELLS = 160
"""Along each side."""
_BLUR = 1 / 90
"""As a part of the picture's longer side."""
_SHADES = np.array([(70, 40, 160), (220, 50, 80), (255, 160, 30), (255, 250, 190)])
"""From the least time to the most. page.html shows the same."""
_LONGEST_SIDE = 1280


class Heat:
    def __init__(self) -> None:
        self._seconds = np.zeros((_CELLS, _CELLS))

    def add(self, result: Result, seconds: float) -> None:
        size = result.width, result.height
        x, y = (feet(result.detections.xyxy, size) * _CELLS // size).astype(int).T
        np.add.at(self._seconds, (y, x), seconds)

    def jpeg(self, image: Pixels, scene: Scene) -> bytes:
        import cv2

        from detector.counting.overlay import draw_scene
        from detector.output.drawing import rgb_copy

        canvas = rgb_copy(image)
        size = canvas.shape[1], canvas.shape[0]
        across, down = (_BLUR * max(size) * _CELLS / side for side in size)
        heat = cv2.GaussianBlur(self._seconds, (0, 0), across, sigmaY=down)
        # The root keeps the paths visible beside a place where someone stood all day.
        level = np.sqrt(heat / (heat.max() or 1))
        stops = np.linspace(0, 1, len(_SHADES))
        layer = [np.interp(level, stops, channel) for channel in _SHADES.T]
        layer.append(255 * np.minimum(3 * level, 0.8))
        tint = Image.fromarray(np.dstack(layer).astype(np.uint8))
        tint = tint.resize(size, Image.Resampling.BICUBIC)
        canvas = np.array(Image.composite(tint.convert("RGB"), Image.fromarray(canvas), tint))
        draw_scene(canvas, scene)
        picture, file = Image.fromarray(canvas), io.BytesIO()
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        picture.save(file, "JPEG", quality=85)
        return file.getvalue()
