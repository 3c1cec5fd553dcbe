"""The defaults that the manual gives are the code's."""

import inspect
import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from detector import Detector, read_video
from detector.core.settings import (
    BlockSettings,
    CellSettings,
    SearchSettings,
    StageSettings,
    TrainingSettings,
)

DOCS = Path(__file__).resolve().parents[1] / "docs"


def table(page, heading):
    """The cells of each row of the table whose first heading is this."""
    text = (DOCS / page).read_text("utf-8")
    rows = text[text.index(f"| {heading} |") :].partition("\n\n")[0].splitlines()[2:]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows]


def stated(page, heading):
    """The values in the second column, by the names in the first."""
    defaults = {}
    for names, cell, *_ in table(page, heading):
        cell = re.sub(r"(?<=\d),(?=\d{3})", "", cell.replace("`", "").replace("−", "-"))
        in_words = cell == "none" or cell[0].isupper()
        values = [None] if in_words else tomllib.loads(f"values = [{cell}]")["values"]
        defaults |= zip(re.findall("`(.+?)`", names), values, strict=True)
    return defaults


def dumped(settings):
    return settings().model_dump(mode="json")


def test_every_setting_is_listed_with_its_default():
    stage, blocks = dumped(StageSettings), dumped(BlockSettings)
    del stage["features"], blocks["kind"]
    stage |= {f"features.{name}": value for name, value in dumped(CellSettings).items()}
    assert stated("training.md", "`[training]`") == dumped(TrainingSettings)
    assert stated("training.md", "`[search]`") == dumped(SearchSettings)
    assert stated("training.md", "`[[stages]]`") == stage
    assert stated("opencv.md", "Key") == blocks


def test_the_bundled_models_are_as_described():
    for name, _, smallest in table("models.md", "Name"):
        assert smallest == f"{Detector.load(name.strip('`')).config.search.min_height:g} px tall"
    assert [row[1:4] for row in table("method.md", "Stage of `default`")] == [
        [f"{s.settings.person} px", "{}x{}".format(*s.settings.window), f"{s.window.size:,}"]
        for s in Detector.load().stages
    ]


def options(command):
    function = getattr(import_module(f"detector.cli.{command}"), command)
    parameters = inspect.signature(function).parameters.values()
    return {
        f"--{each.name.replace('_', '-')}": each.default
        for each in parameters
        if each.kind is each.KEYWORD_ONLY
    }


@pytest.mark.parametrize(
    ("command", "page"),
    [("detect", "detection.md"), ("count", "counting.md"), ("evaluate", "evaluation.md")],
)
def test_a_commands_options_are_listed_with_their_defaults(command, page):
    rows, real = table(page, "Option"), options(command)
    listed = {name: meaning for names, meaning in rows for name in re.findall(r"--[\w-]+", names)}
    referred_to = options("detect") if command == "count" else {}
    assert set(real) - set(referred_to) <= set(listed) <= set(real)
    assert all(real[name] == default for name, default in referred_to.items() if name in real)
    for name, meaning in listed.items():
        if default := re.search(r"by default (\d+)", meaning):
            assert real[name] == int(default[1])


def test_the_signature_of_read_video_is_as_given():
    source, *rest = inspect.signature(read_video).parameters.values()
    given = ", ".join([source.name, *(f"{each.name}={each.default}" for each in rest)])
    assert f"`read_video({given})`" in (DOCS / "detection.md").read_text("utf-8")
