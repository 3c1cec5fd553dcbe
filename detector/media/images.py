"""Any picture as upright 8-bit pixels."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from detector.core.arrays import Array, Pixels
from detector.core.errors import DetectorError
from detector.core.files import PathLike, atomic
from detector.media.marks import Mark, encode_marked, picture_mark

ImageLike = PathLike | Array | Image.Image

MAX_PIXELS = 500_000_000
"""Larger images are refused from their header. The largest phone sensors have 200 million."""

_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif",
    "PNG": ".png",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".ppm .pgm .pbm .pnm",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "JPEG2000": ".jp2",
}
_FORMAT_OF = {suffix: kind for kind, suffixes in _FORMATS.items() for suffix in suffixes.split()}
IMAGE_SUFFIXES = frozenset(_FORMAT_OF)
"""In lower case, with the dot."""

_SAVE_OPTIONS = {"quality": 92, "compress_level": 1}  # each format reads the one it knows
_PILLOW_LIMIT_LOCK = threading.Lock()


def read_image(source: ImageLike) -> Pixels:
    """The pixels of a file, array or Pillow image. Transparency is ignored."""
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Image.Image):
        with _explained(getattr(source, "filename", "") or "image"):
            return _from_pillow(source)
    if not isinstance(source, str | os.PathLike):
        given = "None" if source is None else f"a {type(source).__name__}"
        raise DetectorError(f"an image must be a path, an array or a Pillow image, not {given}")
    with _opened(source) as image:
        return _from_pillow(image)


class Header(NamedTuple):
    size: tuple[int, int]
    """The upright width and height."""
    mark: Mark | None
    """None unless this product wrote the file."""


def read_header(path: PathLike) -> Header:
    """What a picture's file says of itself, without decoding the pixels."""
    with _opened(path) as image:
        exif = Image.Image.getexif(image)  # a PNG's own getexif would decode the whole file
        # Pillow turns a TIFF's size by itself.
        sideways = image.format != "TIFF" and _orientation(exif) >= 5
        size = (image.height, image.width) if sideways else image.size
        return Header(size, picture_mark(image, exif))


def image_size(path: PathLike) -> tuple[int, int]:
    return read_header(path).size


def write_image(path: PathLike, pixels: Pixels, *, mark: Mark = Mark.PLAIN) -> None:
    """Save RGB or grey pixels in the format that the file's extension names."""
    kind = _FORMAT_OF.get(Path(path).suffix.lower())
    if kind is None:
        raise DetectorError(f"{path}: a picture's name must end in .jpg, .png, .webp or the like")
    with atomic(path) as draft:
        draft.write_bytes(encode_marked(Image.fromarray(pixels), kind, mark, **_SAVE_OPTIONS))


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise DetectorError(f"{width}x{height} is over the limit of {MAX_PIXELS:,} pixels")


@contextmanager
def _opened(path: PathLike) -> Iterator[Image.Image]:
    with _explained(path), Path(path).open("rb") as file:
        if not file.peek(1):
            raise DetectorError("the file is empty")
        with _without_pillow_limit():
            image = Image.open(file, formats=list(_FORMATS))
        with image:
            check_size(*image.size)
            yield image


@contextmanager
def _explained(name: PathLike) -> Iterator[None]:
    """Turn whatever a decoder raises into one line that names the file."""
    try:
        yield
    except DetectorError as error:
        raise DetectorError(f"{name}: {error}") from None
    except UnidentifiedImageError:
        raise DetectorError(f"{name}: not an image in a known format") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged or cut short: {error}"
        raise DetectorError(f"{name}: {cause}") from error


@contextmanager
def _without_pillow_limit() -> Iterator[None]:
    """Pillow's own limit is below today's phones. It is global, so lift it only for a moment."""
    with _PILLOW_LIMIT_LOCK:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _orientation(exif: Image.Exif) -> int:
    value = exif.get(ExifTags.Base.Orientation, 1)
    return int(value) if value in range(1, 9) else 1


def _from_pillow(image: Image.Image) -> Pixels:
    # Some decoders check Pillow's limit again. Below 50 megapixels none objects.
    with _without_pillow_limit() if image.width * image.height > 50e6 else nullcontext():
        image.load()
    if _orientation(image.getexif()) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode in ("P", "PA"):
        image = image.convert("RGBA")
    # Deep grey stays as it is, since Pillow's conversion would clip it to white.
    elif image.mode not in ("RGB", "RGBA", "L", "LA", "1", "F") and image.mode[0] != "I":
        image = image.convert("RGB")
    return _from_array(np.asarray(image))


def _from_array(array: Array) -> Pixels:
    if array.ndim not in (2, 3) or array.size == 0 or array.shape[2:] > (4,):
        raise DetectorError(
            f"an image has the shape (height, width) or (height, width, 1 to 4), not {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    if array.ndim == 3 and array.shape[2] != 3:
        array = array[..., :3] if array.shape[2] == 4 else array[..., 0]
    return np.ascontiguousarray(array if array.dtype == np.uint8 else _to_bytes(array))


def _to_bytes(array: Array) -> Pixels:
    """Scale to 0..255 from the narrowest usual range that holds the values."""
    if array.dtype.kind not in "buif":
        raise DetectorError(f"pixels must be numbers, not {array.dtype}")
    low, high = float(array.min()), float(array.max())
    if not np.isfinite([low, high]).all():
        raise DetectorError("the image holds NaN or infinite values")
    whites = (255, 4095, 65535) if array.dtype.kind in "ui" else (1, 255, 4095, 65535)
    # Resampling and sharpening leave floats a little outside their range.
    slack = 0.25 if array.dtype.kind == "f" else 0
    for white in whites:
        if high <= white * (1 + slack):
            if low < -white * slack:
                break
            scaled = array.astype(np.float32) * np.float32(255 / white)
            return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
    raise DetectorError(
        f"pixels run from {low:g} to {high:g}; scale them to 0..1, 0..255 or 0..65535"
    )
