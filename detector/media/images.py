"""Any picture as upright 8-bit pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import ExifTags, Image

from detector.core.arrays import Array, Pixels
from detector.core.errors import DetectorError
from detector.core.files import PathLike, atomic
from detector.media.deep import is_deep_colour, is_tiff, read_deep, tiff_header
from detector.media.marks import Mark, encode_marked, picture_mark
from detector.media.opening import (
    FORMATS,
    RAW_REFUSAL,
    RAW_SUFFIXES,
    UnknownFormat,
    exif_of,
    load,
    open_image,
)
from detector.media.pixels import plain_pixels

Encoded = bytes | bytearray | memoryview | IO[bytes] | io.BufferedIOBase
ImageLike = PathLike | Encoded | Array | Image.Image

_FORMAT_OF = {suffix: kind for kind, suffixes in FORMATS.items() for suffix in suffixes.split()}
IMAGE_SUFFIXES = frozenset(_FORMAT_OF)
"""In lower case, with the dot."""

_SAVE_OPTIONS = {"quality": 92, "compress_level": 1}  # each format reads the one it knows
_LONGEST_SIDES = {"WEBP": 16_383, "JPEG": 65_500, "GIF": 65_535}
_ORIENTATION = ExifTags.Base.Orientation
_TURNS: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Header(NamedTuple):
    size: tuple[int, int]
    """The upright width and height."""
    mark: Mark | None
    """None unless this product wrote the file."""


def read_image(source: ImageLike) -> Pixels:
    """The pixels of a path, open file, bytes, array or Pillow image. Transparency becomes grey."""
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Image.Image):
        with _explained(getattr(source, "filename", "") or "image"):
            pixels = _from_pillow(source)
            return _upright(pixels, source.getexif().get(_ORIENTATION))
    if not isinstance(source, str | os.PathLike):
        with _explained(str(getattr(source, "name", "image"))):
            return _from_file(_seekable(source))
    with _explained(source), Path(source).open("rb") as file:
        if Path(source).suffix.lower() in RAW_SUFFIXES:
            raise DetectorError(RAW_REFUSAL)
        return _from_file(file)


def read_header(path: PathLike) -> Header:
    """What a picture's file says of itself, without decoding the pixels."""
    with _explained(path), Path(path).open("rb") as file:
        try:
            image = open_image(file)
        except UnknownFormat:
            if not is_tiff(file):
                raise
            return Header(_upright_size(*tiff_header(file)), None)
        exif = exif_of(image, file)
        return Header(
            _upright_size(image.size, _turn(image, exif)), picture_mark(image, exif, file)
        )


def image_size(path: PathLike) -> tuple[int, int]:
    return read_header(path).size


def write_image(path: PathLike, pixels: Pixels, *, mark: Mark = Mark.PLAIN) -> None:
    """Save RGB or grey pixels in the format that the file's extension names."""
    kind = _FORMAT_OF.get(Path(path).suffix.lower())
    if kind is None:
        raise DetectorError(f"{path}: a picture's name must end in .jpg, .png, .webp or the like")
    if max(pixels.shape[:2]) > (longest := _LONGEST_SIDES.get(kind, 2**31)):
        raise DetectorError(f"{path}: {kind} holds at most {longest:,} px a side; name it .png")
    image = Image.fromarray(pixels)
    try:
        content = encode_marked(image, kind, mark, **_SAVE_OPTIONS)
    except (KeyError, ValueError, RuntimeError, OSError) as error:
        raise DetectorError(f"{path}: Pillow cannot write this as {kind}: {error}") from None
    with atomic(path) as draft:
        draft.write_bytes(content)


@contextmanager
def _explained(name: PathLike) -> Iterator[None]:
    """Turn whatever a decoder raises into one line that names the file."""
    try:
        yield
    except DetectorError as error:
        raise type(error)(f"{name}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged or cut short: {error}"
        raise DetectorError(f"{name}: {cause}") from None


def _seekable(source: Encoded) -> IO[bytes]:
    """The whole of a file, wherever it was left, or the rest of a pipe or a download."""
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if isinstance(source, io.TextIOBase):
        raise DetectorError('is open as text; open it with "rb"')
    if not hasattr(source, "read"):
        given = "None" if source is None else f"a {type(source).__name__}"
        raise DetectorError(
            f"must be a path, an open file, bytes, an array or a Pillow image, not {given}"
        )
    if getattr(source, "closed", False):
        raise DetectorError("the file is closed")
    with suppress(AttributeError, OSError):
        source.seek(0)
    return io.BytesIO(source.read())


def _from_file(file: IO[bytes]) -> Pixels:
    try:
        image = open_image(file)
    except UnknownFormat:
        if not is_tiff(file):
            raise
        return _upright(plain_pixels(read_deep(file)), tiff_header(file)[1])
    exif = exif_of(image, file)
    if is_deep_colour(image):
        return _upright(plain_pixels(read_deep(file)), exif.get(_ORIENTATION))
    turn = _turn(image, exif)
    try:
        return _upright(_from_pillow(image), turn)
    except OSError:
        if image.format not in ("JPEG", "MPO") or (pixels := _without_end_marker(file)) is None:
            raise
        return _upright(pixels, turn)


def _without_end_marker(file: IO[bytes]) -> Pixels | None:
    """Some cameras leave it out. No pixel is missing if what follows the file changes none."""
    file.seek(0)
    content = file.read().removesuffix(b"\xff")
    first, second = (
        _from_pillow(open_image(io.BytesIO(content + padding + b"\xff\xd9")))
        for padding in (b"", b"\xa5" * 256)
    )
    return first if np.array_equal(first, second) else None


def _from_pillow(image: Image.Image) -> Pixels:
    load(image)
    # Deep grey stays as it is, since Pillow's conversion would clip it to white.
    if image.mode[0] in "IF":
        pixels = plain_pixels(values := np.asarray(image))
        if (clear := image.info.get("transparency")) is None:
            return pixels
        return plain_pixels(np.dstack([pixels, (values != clear) * np.uint8(255)]))
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    return plain_pixels(np.asarray(image if image.mode == mode else image.convert(mode)))


def _from_array(array: Array) -> Pixels:
    pixels = plain_pixels(array)
    if array.shape[2:] == (4,) and not array[..., 3].any():
        raise DetectorError("every pixel is transparent; if channel 4 is not alpha, leave it out")
    return pixels


def _turn(image: Image.Image, exif: Image.Exif) -> object:
    """Pillow turns a TIFF by itself."""
    return None if image.format == "TIFF" else exif.get(_ORIENTATION)


def _upright_size(size: tuple[int, int], orientation: object) -> tuple[int, int]:
    return (size[1], size[0]) if orientation in (5, 6, 7, 8) else size


def _upright(pixels: Pixels, orientation: object) -> Pixels:
    """Pillow's `exif_transpose` also rewrites every tag, and raises for an odd one."""
    if orientation not in _TURNS:
        return pixels
    return np.asarray(Image.fromarray(pixels).transpose(_TURNS[orientation]))
