"""The mark inside each picture and video that this product writes.

It stands where a file names the program that made it, so another program that saves the file anew
replaces it, and the file is then the user's.
"""

import io
import os
from enum import Enum
from typing import IO, Any

from PIL import ExifTags, Image


class Mark(Enum):
    # An MP4's field holds 31 characters.
    PLAIN = "pedestrian-detector"
    """Ordinary footage, such as rendered scenes or frames to label."""
    COPY = "pedestrian-detector: marked"
    """A copy of a source, with the people marked."""
    LIVE = "pedestrian-detector: live"
    """Made from a live source, so it cannot be made again."""

    @property
    def is_marked_copy(self) -> bool:
        """Whether boxes are drawn on it, which makes it neither a source nor a dataset's image."""
        return self is not Mark.PLAIN


_BY_TEXT = {text: mark for mark in Mark for text in (mark.value, mark.value.encode())}


def mark_named(text: object) -> Mark | None:
    return _BY_TEXT.get(text) if isinstance(text, str | bytes) else None


def may_be_marked(start: bytes) -> bool:
    """False for nearly every other JPEG or PNG, from its first kilobyte."""
    return not start.startswith((b"\xff\xd8", b"\x89PNG")) or Mark.PLAIN.value.encode() in start


def encode_marked(image: Image.Image, kind: str, mark: Mark, **options: Any) -> bytes:
    """A file's content, in the format that Pillow calls `kind`."""
    if kind in ("GIF", "JPEG2000"):
        options["comment"] = mark.value
    else:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Software] = mark.value
    file = io.BytesIO()
    image.save(file, kind, **options)
    line = f"\n#{mark.value}\n".encode()
    if kind == "PPM":
        return file.getvalue().replace(b"\n", line, 1)
    # BMP has no place for text, but readers stop at the end of the pixels.
    return file.getvalue() + line if kind == "BMP" else file.getvalue()


def picture_mark(image: Image.Image, exif: Image.Exif, file: IO[bytes]) -> Mark | None:
    """The mark of a file that Pillow has opened and not loaded."""
    if image.format in ("GIF", "JPEG2000"):
        return mark_named(image.info.get("comment"))
    if image.format in ("PPM", "BMP"):
        file.seek(0 if image.format == "PPM" else max(0, file.seek(0, os.SEEK_END) - 40))
        return mark_named(file.read(40).rpartition(b"\n#")[2].partition(b"\n")[0])
    return mark_named(exif.get(ExifTags.Base.Software))
