"""Self-contained web pages. Whatever is put into one stays text."""

from base64 import b64encode
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from detector.core.files import PathLike, Seal, atomic


def write_page(path: PathLike, seal: Seal, package: str, template: str, **values: Any) -> None:
    """Fill in a template of `package`, which may extend base.html."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package, ""), PackageLoader(__package__, "")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    page = templates.get_template(template).render(values)
    with atomic(path, seal) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
