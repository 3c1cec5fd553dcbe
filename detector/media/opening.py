"""Opening a picture's file with Pillow, under our size limit and not its own."""

import os
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from PIL import Image, ImageFile

from detector.core.errors import DetectorError
from detector.media.pixels import check_size

FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".ppm .pgm .pbm .pnm",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "JPEG2000": ".jp2",
}
RAW_SUFFIXES = frozenset(
    {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
)
RAW_REFUSAL = "camera raw files are not read; export it as JPEG or TIFF"

_SUBFILE_TYPE, _REDUCED, _DNG_VERSION = 254, 1, 50706
_LONGEST_EXIF = 2**16 + 2**12
_LIMIT_LOCK = threading.Lock()
if hasattr(os, "register_at_fork"):  # else a child would inherit it held, with no thread to free it
    os.register_at_fork(
        before=_LIMIT_LOCK.acquire,
        after_in_parent=_LIMIT_LOCK.release,
        after_in_child=_LIMIT_LOCK.release,
    )


class UnknownFormat(DetectorError):
    """The file may be something else, such as a video."""


def open_image(file: IO[bytes]) -> ImageFile.ImageFile:
    """`Image.open` without its limit, which is below today's phones and can only be set for all."""
    if not (start := file.read(16)):
        raise DetectorError("the file is empty")
    Image.preinit()
    for kind in FORMATS:
        if kind not in Image.OPEN:
            Image.init()
        reader, accepts = Image.OPEN.get(kind, (None, None))  # some builds have no AVIF
        if reader and accepts and (verdict := accepts(start)) and not isinstance(verdict, str):
            file.seek(0)
            with suppress(SyntaxError, IndexError, TypeError, struct.error):  # "not mine after all"
                image = reader(file, "")
                break
    else:
        raise UnknownFormat("not an image in a known format")
    if image.format == "TIFF":
        _pass_previews(image)
    check_size(*image.size)
    return image


def load(image: Image.Image) -> None:
    """Some decoders check Pillow's limit again. Below 50 megapixels none objects."""
    if image.width * image.height <= 50e6:
        image.load()
        return
    with _without_pillow_limit():
        image.load()


def exif_of(image: Image.Image, file: IO[bytes]) -> Image.Exif:
    """Without decoding the pixels. Tags that make no sense count as none."""
    if image.format == "PNG" and "exif" not in image.info and (late := _late_exif(file)):
        image.info["exif"] = late
    try:
        return Image.Image.getexif(image)  # a PNG's own method would decode the whole file
    except (SyntaxError, ValueError, TypeError, OSError, struct.error):
        return Image.Exif()


def _late_exif(file: IO[bytes]) -> bytes | None:
    """A PNG's EXIF may follow its pixels. The checksum tells it from a chance match in those."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_EXIF))
    before, name, after = file.read().rpartition(b"eXIf")
    size = int.from_bytes(before[-4:])
    is_chunk = name and after[size : size + 4] == zlib.crc32(name + after[:size]).to_bytes(4)
    return after[:size] if is_chunk else None


def _pass_previews(image: ImageFile.ImageFile) -> None:
    """Go to a TIFF's first full picture. A raw file has a preview where that would be."""
    try:
        while (tags := image.getexif()).get(_SUBFILE_TYPE, 0) & _REDUCED:
            image.seek(image.tell() + 1)
    except (EOFError, SyntaxError):
        raise DetectorError(f"holds only a preview that can be decoded; {RAW_REFUSAL}") from None
    if _DNG_VERSION in tags:
        raise DetectorError(RAW_REFUSAL)


@contextmanager
def _without_pillow_limit() -> Iterator[None]:
    with _LIMIT_LOCK:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
