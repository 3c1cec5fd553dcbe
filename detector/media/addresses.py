"""Telling files, streams and cameras apart, and naming them without their secrets."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from detector.core.files import PathLike
from detector.core.masking import masked, without_secrets

VideoSource = PathLike | int
"""A file, a stream's URL or a camera's number."""


def is_url(source: VideoSource) -> bool:
    return isinstance(source, str) and re.match(r"[A-Za-z][\w+]+://", source) is not None


def is_web(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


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
    name = str(source)
    if is_url(name):
        return masked(name)
    return name if os.path.lexists(name) else without_secrets(name, [name])


def distinct_names(addresses: Iterable[str]) -> dict[str, str]:
    """Public names, numbered in order where addresses differ only in what is masked."""
    names, seen = {}, Counter[str]()
    for address in dict.fromkeys(addresses):
        name = public_name(address)
        seen[name] += 1
        names[address] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def file_stem(name: str) -> str:
    """A camera's public name as part of a file's name on any system, such as `nvr-554-door`."""
    name = re.sub(r"^[\w+]+://([^/]*@)?", "", name)
    name = re.sub(r"\w*=\*{3}", "", name)
    stem = "-".join(re.findall(r"[A-Za-z0-9]+", name)) or "camera"
    # What tells one camera from the next comes last.
    return stem if len(stem) <= 80 else f"{stem[:40]}-{stem[-39:]}"
