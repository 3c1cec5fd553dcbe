"""The lines, zones and ignored areas of one camera."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from detector.core import shapes
from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.shapes import Points
from detector.core.text import read_text
from detector.search.ignoring import Ignored

Named = Mapping[str, Points] | Iterable[tuple[str, Points]]


class Scene:
    def __init__(
        self,
        lines: Named = (),
        zones: Named = (),
        ignore: Iterable[Points] = (),
        file: PathLike | None = None,
    ) -> None:
        """The shapes that are given are added to those of the TOML `file`."""
        saved = _read(Path(file)) if file is not None else {}
        self.lines = {
            name: shapes.line(f"line {name!r}", points)
            for name, points in _named("line", saved.get("lines", {}), lines).items()
        }
        self.zones = {
            name: shapes.polygon(f"zone {name!r}", points)
            for name, points in _named("zone", saved.get("zones", {}), zones).items()
        }
        self.ignored = Ignored([*saved.get("ignore", {}).values(), *ignore])

    def check_fits(self, size: tuple[int, int]) -> None:
        for kind, group in (("line", self.lines), ("zone", self.zones)):
            for name, shape in group.items():
                shapes.check_fits(f"{kind} {name!r}", shape, size)
        self.ignored.check_fits(size)

    def __bool__(self) -> bool:
        return bool(self.lines or self.zones or self.ignored)


def _named(kind: str, *groups: Named) -> dict[str, Points]:
    named: dict[str, Points] = {}
    for group in groups:
        for name, points in group.items() if isinstance(group, Mapping) else group:
            if not (isinstance(name, str) and name.strip() and name.isprintable()):
                raise DetectorError(f"a {kind} needs a name that can be printed, not {name!r}")
            if name in named:
                raise DetectorError(f"there are two {kind}s named {name!r}")
            named[name] = points
    return named


def _read(path: Path) -> dict[str, dict[str, Any]]:
    if not path.is_file():
        raise DetectorError(f"{path}: no such scene file")
    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DetectorError(f"{path}: {error}") from None
    tables: dict[str, dict[str, Any]] = {}
    for title, table in written.items():
        kind = title.lower()
        if kind not in ("lines", "zones", "ignore") or not isinstance(table, dict):
            raise DetectorError(
                f"{path}: {title!r} is not understood; "
                "write NAME = [X, Y, X, Y] under [lines], [zones] or [ignore]"
            )
        if kind in tables:
            raise DetectorError(f"{path}: has [{kind}] twice")
        if kind != "ignore" and "ignore" in table:
            raise DetectorError(f"{path}: ignored areas go under [ignore], not under [{title}]")
        tables[kind] = table
    return tables
