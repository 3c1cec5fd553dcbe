"""Decoded frames as a player shows them: upright, with square pixels, in RGB."""

import av
import numpy as np

from detector.core.arrays import Pixels
from detector.media.hdr import is_hdr, tone_mapped
from detector.media.pixels import check_size, plain_pixels

# Nearer to square than this is an encoder's rounding, and further than that is a wrong header.
_LEAST_STRETCH, _MOST_STRETCH = 1.01, 4


class Display:
    """How to show the frames of one size and pixel format."""

    def __init__(
        self, frame: av.VideoFrame, stream: av.VideoStream, last: "Display | None"
    ) -> None:
        self._stored = frame.width, frame.height, frame.format.name
        self._turn: tuple[bool, int, int] = last._turn if last else _turn(frame)
        # The container's aspect comes first, but it describes only the size that it began with.
        resized = last and last._stored[:2] != self._stored[:2]
        aspect = (stream.codec_context if resized else stream).sample_aspect_ratio
        width, height = _squared(frame.width, frame.height, float(aspect or 1))
        check_size(width, height)
        self.size = (height, width) if self._turn[0] else (width, height)
        first, *others = frame.format.components
        own_plane = all(other.plane for other in others)
        self._has_alpha = frame.format.has_palette or any(other.is_alpha for other in others)
        self._transfer = frame.color_trc
        self._is_hdr = is_hdr(self._transfer)
        is_plain = not (self._has_alpha or self._is_hdr)
        self._has_luma = is_plain and first.is_luma and first.bits == 8 and own_plane

    def fits(self, frame: av.VideoFrame) -> bool:
        return (frame.width, frame.height, frame.format.name) == self._stored

    def rgb(self, frame: av.VideoFrame) -> Pixels:
        # PyAV keeps a converter for each thread.
        image = plain_pixels(
            frame.to_ndarray(format="rgba" if self._has_alpha else "rgb24", threads=1)
        )
        if self._is_hdr:
            image = tone_mapped(image, self._transfer)
        if self._turn != (False, 1, 1) or self.size != self._stored[:2]:
            image = self._reshaped(image)
        # An RGB codec's frame is not converted, and the decoder may still be using it.
        return image.copy() if self._stored[2] == "rgb24" else image

    def luma(self, frame: av.VideoFrame) -> Pixels | None:
        plane = frame.planes[0]
        if not self._has_luma or plane.line_size < 0:
            return None
        rows = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
        rows = rows.reshape(frame.height, -1)[:, : frame.width]
        rows.flags.writeable = False  # later frames are predicted from it
        transposed, across, down = self._turn
        return (rows.T if transposed else rows)[::down, ::across]

    def _reshaped(self, image: Pixels) -> Pixels:
        import cv2  # several times as fast at this as NumPy or FFmpeg

        transposed, across, down = self._turn
        if transposed:
            image = np.asarray(cv2.transpose(image))
        if across < 0:
            image = np.asarray(cv2.flip(image, 1))
        if down < 0:
            image = np.asarray(cv2.flip(image, 0))
        if image.shape[1::-1] != self.size:
            image = np.asarray(cv2.resize(image, self.size))
        return image


class Decoded:
    """The `Raster` of a frame from FFmpeg."""

    __slots__ = ("_display", "_frame", "size")

    def __init__(self, frame: av.VideoFrame, display: Display) -> None:
        self._frame, self._display, self.size = frame, display, display.size

    def rgb(self) -> Pixels:
        return self._display.rgb(self._frame)

    def luma(self) -> Pixels | None:
        return self._display.luma(self._frame)


def _turn(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to transpose, and then the steps across and down, which are 1 or -1."""
    recorded = frame.side_data.get("DISPLAYMATRIX")
    if recorded is None:
        return False, 1, 1
    # x' = ax + cy and y' = bx + dy
    a, b, _, c, d = np.frombuffer(bytes(recorded), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    return transposed, -1 if across < 0 else 1, -1 if down < 0 else 1


def _squared(width: int, height: int, aspect: float) -> tuple[int, int]:
    """Like a browser, stretch one side and never shrink the other, so that no detail is lost."""
    if not _LEAST_STRETCH <= max(aspect, 1 / aspect) <= _MOST_STRETCH:
        return width, height
    return (round(width * aspect), height) if aspect > 1 else (width, round(height / aspect))
