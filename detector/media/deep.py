"""Colour of more than 8 bits, of which Pillow keeps only the top 8, and TIFFs that it refuses."""

import io
from typing import IO, Any

import numpy as np
from PIL import ExifTags, ImageFile

from detector.core.arrays import Array
from detector.core.errors import DetectorError
from detector.media.pixels import check_size

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GREY, _RGB = 1, 2


def is_deep_colour(image: ImageFile.ImageFile) -> bool:
    if image.mode not in ("RGB", "RGBA") or not image.tile:
        return False
    if image.format == "TIFF":
        return np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8
    decoder, *_, arguments = image.tile[0]
    if image.format == "PPM":
        return decoder != "raw" and isinstance(arguments, tuple) and arguments[-1] > 255
    return image.format == "PNG" and ";16" in str(arguments)


def is_tiff(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(4) in _TIFF_STARTS


def tiff_header(file: IO[bytes]) -> tuple[tuple[int, int], object]:
    """The stored size, and the orientation tag."""
    page = _tiff_page(file)
    return (page.imagewidth, page.imagelength), page.tags.valueof(ExifTags.Base.Orientation)


def read_deep(file: IO[bytes]) -> Array:
    """The values as stored, and not turned."""
    if is_tiff(file):
        page = _tiff_page(file)
        # tifffile needs another package for LZW, and FFmpeg cannot do tiles.
        if page.is_tiled or page.compression.name != "LZW":
            values = page.asarray(maxworkers=1)
            return np.moveaxis(values, 0, -1) if page.axes == "SYX" else values
    return _through_ffmpeg(file)


def _tiff_page(file: IO[bytes]) -> Any:
    import tifffile

    file.seek(0)
    pages: Any = tifffile.TiffFile(file).pages
    page = next((page for page in pages if not page.is_reduced), None)
    if page is None or page.photometric not in (_GREY, _RGB):
        raise DetectorError("this TIFF is damaged, or is neither grey nor RGB, as a raw file is")
    check_size(page.imagewidth, page.imagelength)
    return page


def _through_ffmpeg(file: IO[bytes]) -> Array:
    import av

    file.seek(0)
    try:
        with av.open(io.BytesIO(file.read()), "r") as container:
            frame = next(container.decode(video=0))
        if "f32" in frame.format.name:
            return frame.to_ndarray()
        has_alpha = any(part.is_alpha for part in frame.format.components)
        return frame.to_ndarray(format="rgba64le" if has_alpha else "rgb48le", threads=1)
    except (av.FFmpegError, StopIteration):
        raise DetectorError("the image is damaged, cut short or of an unusual kind") from None
