"""Kinds of option that several commands have."""

from typing import Annotated

from cyclopts import Parameter

Switch = Annotated[bool, Parameter(negative="", show_default=False)]
Repeatable = Annotated[list[str] | None, Parameter(negative="")]
