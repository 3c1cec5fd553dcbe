import pytest

from detector import Config, DetectorError


def load(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "my.toml").write_bytes(text.encode(encoding))
    return Config.load(tmp_path / "my.toml", **options)


def test_the_defaults_are_the_default_preset():
    assert Config() == Config.load("default") == Config.load()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_a_file_changes_only_what_it_names(tmp_path, encoding):
    config = load(tmp_path, '# café\r\n[training]\r\nC = "auto"\r\n', encoding)
    assert config.training.C == "auto"
    assert config.updated(training={"C": Config().training.C}) == Config()


def test_a_file_can_build_on_another_config(tmp_path):
    fast = Config.load("fast")
    config = load(tmp_path, "search.min_height = 80", base=fast)
    assert (config.stages, config.search.min_height) == (fast.stages, 80)
    assert config.search.levels_per_octave == fast.search.levels_per_octave


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nround = 2", "training: unknown setting 'round'; the nearest is 'rounds'"),
        ("[training]\nc = 2", "the nearest is 'C'"),
        ("[trainig]", "the nearest is 'training'"),
        ("rounds = 2", r"belongs under \[training\]"),
        ("[[stages]]\nfeatures = { cel = 4 }", "the nearest is 'cell'"),
        ("[training]\nC = -1", r"training\.C: Input should be greater than 0"),
        ("[[stages]]\nwindow = [60, 128]", "whole cells of 8 px"),
        ("[training]\nmin_height = 60", r"belongs under \[search\]"),
        ("[stages]\nperson = 60", "two brackets"),
        ("[[stages]]\nperson = 200", "does not fit"),
        ("[training\n", "line 1"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(DetectorError, match=rf"my\.toml: .*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("assignment", "read", "value"),
    [
        ("training.C=0.1", lambda config: config.training.C, 0.1),
        ("training.C = auto", lambda config: config.training.C, "auto"),
        ("training.vet=False", lambda config: config.training.vet, False),
        ("search.lead=None", lambda config: config.search.lead, None),
        ("stages.1.rank=none", lambda config: config.stages[0].rank, None),
        ("stages.2.window=[40, 72]", lambda config: config.stages[1].window, (40, 72)),
        ("stages.1.features.kind=blocks", lambda c: c.stages[0].features.kind, "blocks"),
        ("stages.5.features.texture=none", lambda c: c.stages[4].features.texture, "none"),
    ],
)
def test_one_setting_can_be_assigned(assignment, read, value):
    assert read(Config().assigned(assignment)) == value != read(Config())


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("training.C", "write KEY=VALUE"),
        ("C=1", r"belongs under \[training\]"),
        ("training.round=1", "the nearest is 'rounds'"),
        ("training.C=-1", "greater than 0"),
        ("training.C.x=1", "holds a value"),
        ("stages.0.floor=1", "from 1 to 8"),
        ("stages.floor=1", "from 1 to 8"),
        ("stages.3.features.colour=true", 'belongs under features of the kind "cells"'),
        ("stages.1.features.rank=3", r"belongs under \[\[stages\]\]"),
        ("kind=blocks", "belongs under a stage"),
        ("stages.1.features.stride=4", "of the kind .blocks"),
        ("stages.2.floor=x", r"x: stages\.2\.floor: "),
    ],
)
def test_mistaken_assignments_are_named(assignment, message):
    with pytest.raises(DetectorError, match=message):
        Config().assigned(assignment)
