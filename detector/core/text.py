"""Reading text files, and the numbers in them, as people save them."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from detector.core.errors import DetectorError

MAX_TEXT_BYTES = 2 * 2**30
"""The largest file of labels or results. COCO's own largest is a quarter of this."""


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise DetectorError(f"{path}: is over the limit of {MAX_TEXT_BYTES >> 30} GiB")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise DetectorError(f"{path}: is not UTF-8 text; save it as UTF-8")
    return text


def opening(path: Path) -> str:
    """Enough of a file to tell whether it holds labels."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(2**16)


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is neither blank nor a comment, after its place as `file:line`."""
    for count, line in enumerate(read_text(path).split("\n"), 1):
        if (line := line.strip()) and not line.startswith("#"):
            yield f"{path}:{count}", line


def number(value: object) -> float:
    """A finite number, or a ValueError that quotes what stood in its place."""
    try:
        if math.isfinite(result := float(value)):  # type: ignore[arg-type]
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"expected a number, found {value!r:.40}")


def cell_number(text: str, separator: str) -> float:
    """A number from a table. Where commas do not separate the cells, one is a decimal point."""
    if separator == ",":
        return number(text)
    # Semicolons come from the countries that group thousands with a point.
    if re.fullmatch("[1-9][.,][0-9]{3}" if separator == ";" else "[1-9],[0-9]{3}", text):
        raise ValueError(f"{text!r} could have thousands or decimals; save numbers as 1234.56")
    return number(text.replace(",", "."))


def spaced_numbers(line: str) -> list[float]:
    """Numbers between spaces, where a comma inside one is a decimal point."""
    return [number(word.rstrip(",").replace(",", ".")) for word in line.split()]


def flag(value: object) -> bool:
    """A yes or no, however it is spelt. Nothing at all means no."""
    word = str(value).strip().lower()
    if word in ("", "none", "false", "no", "unspecified"):
        return False
    return word in ("true", "yes") or number(value) > 0
