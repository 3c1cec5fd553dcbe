"""JSON as checked values."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

Shape = TypeVar("Shape")


def from_json(shape: type[Shape], text: str, kind: str) -> Shape:
    """`text` as a dataclass, or a ValueError that names the key at fault."""
    try:
        parsed: Shape = _adapter(shape).validate_json(text)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors(include_url=False, include_input=False)[0]
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        raise ValueError(f"{key.lstrip('.') or f'not {kind}'}: {fault['msg']}") from None
    return parsed


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
