"""Telling files, streams and cameras apart, and naming them without their secrets."""

import os
import re
from pathlib import Path

from detector.core.files import PathLike

VideoSource = PathLike | int
"""A file, a stream's URL or a camera's number."""

_SECRETS = re.compile(
    r"""
    ( :/+ [^:/\s]* : ) .* (?=@)  # user:password@host, where the password may hold any character
    | ( (?: pass | pwd? | password | passphrase | passwd | loginpas | token | key | secret | auth
          | sig | signature ) = ) [^&\s]*
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def is_url(source: VideoSource) -> bool:
    return isinstance(source, str) and re.match(r"[A-Za-z][\w+]+://", source) is not None


def camera_number(source: VideoSource) -> int | None:
    """The camera that 0, "0" or "/dev/video0" means. A file of that name comes first."""
    if isinstance(source, int):
        return source
    match = re.fullmatch(r"(?:/dev/video)?([0-9]{1,4})", os.fspath(source))
    return int(match[1]) if match and not Path(source).is_file() else None


def public_name(source: VideoSource) -> str:
    """What messages and results call a source."""
    if (number := camera_number(source)) is not None:
        return f"camera {number}"
    return without_secrets(str(source))


def without_secrets(text: str) -> str:
    """Mask the passwords and tokens of any URL in `text`."""
    return _SECRETS.sub(r"\1\2***", text) if ":/" in text else text
