"""Saving, loading and exporting, and OpenCV's files as models."""

import math
import re

import numpy as np
import pytest

from detector import Detector, DetectorError
from detector.cli import main
from detector.features import Picture
from detector.opencv import HOGDescriptor

SMALL = ((48, 96), (16, 16), (8, 8), (8, 8), 9)


@pytest.fixture(scope="module")
def classic():
    return Detector.load("classic")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "people.xml"
    main(["export", "classic", "-o", str(path)])
    return path


def assert_same_scores(model, hog, photo):
    """For a window whose corner is at (40, 24)."""
    (width, height), person = hog.winSize, model.config.stages[0].person
    x, y = 40 + width / 2, 24 + height / 2
    box = np.array([[x - 1, y - person / 2, x + 1, y + person / 2]])
    expected = hog.detect(photo, -99, searchLocations=[(40, 24)])[1]
    np.testing.assert_allclose(
        model.stages[0].look(Picture(photo), box).scores, expected, atol=0.01
    )


def test_an_export_gives_our_scores_in_the_stand_in(classic, exported, photo):
    assert_same_scores(classic, HOGDescriptor(exported), photo)


def test_an_export_from_before_the_newer_settings_searches_as_it_did(classic, exported, tmp_path):
    newer = r'(&quot;|")(denser_from|lead|min_part)(&quot;|"):[^,]+,'
    older, removed = re.subn(newer, "", exported.read_text())
    assert removed == 3
    (tmp_path / "older.xml").write_text(older)
    assert Detector.load(tmp_path / "older.xml").config.search == classic.config.search


def test_an_export_gives_our_scores_in_opencv(original, classic, exported, photo):
    assert_same_scores(classic, original(str(exported)), photo)


@pytest.mark.parametrize("name", ["a.xml", "a.YML", "a.json"])
def test_an_export_reads_back_as_the_same_model(classic, photo, tmp_path, name):
    main(["export", "classic", "-o", str(tmp_path / name)])
    read = Detector.load(tmp_path / name)
    assert (read.config, read.threshold) == (classic.config, classic.threshold)
    image = np.tile(photo, (2, 2, 1))
    found, expected = (model.detect(image, -math.inf) for model in (read, classic))
    assert len(expected)
    np.testing.assert_equal(vars(found), vars(expected))


@pytest.mark.parametrize(
    "layout", [SMALL, ((35, 60), (15, 15), (5, 5), (5, 5), 6, 1, 9.0, 0, 0.3, True, 64, True)]
)
def test_any_square_layout_is_a_model_and_survives_saving(photo, tmp_path, layout):
    hog = HOGDescriptor(*layout)
    hog.setSVMDetector(np.random.default_rng(0).normal(0, 0.05, hog.getDescriptorSize() + 1))
    hog.save(tmp_path / "mine.xml")
    Detector.load(tmp_path / "mine.xml").save(tmp_path / "mine.npz")
    model = Detector.load(tmp_path / "mine.npz")
    assert (model.config.stages[0].person, model.threshold) == (0.75 * layout[0][1], 0)
    assert_same_scores(model, hog, photo)
    assert len(model.detect(photo, -math.inf))
    main(["export", str(tmp_path / "mine.npz"), "-o", str(tmp_path / "again.xml")])
    np.testing.assert_equal(HOGDescriptor(tmp_path / "again.xml").svmDetector, hog.svmDetector)


@pytest.mark.parametrize("suffix", [".xml", ".yaml", ".json"])
def test_a_file_still_loads_after_a_windows_editor(people, tmp_path, suffix):
    path = tmp_path / f"été?{suffix}"
    people.save(path, "mine")
    path.write_text(f"\n{path.read_text()}\n\n", "utf-8-sig", newline="\r\n")
    hog = HOGDescriptor(*SMALL)
    assert hog.load(path, "mine") is True
    np.testing.assert_equal(hog.svmDetector, people.svmDetector)
    with pytest.raises(DetectorError, match="no object called 'yours'"):
        hog.load(path, "yours")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "no winSize"),
        (lambda text: text[:9000], "cut short"),
        (lambda text: "a: [1,", "not XML, YAML or JSON"),
        (lambda text: text.replace("winSize", "size"), "no winSize"),
        (lambda text: text.replace("<nbins>9", "<nbins>8"), "3781 values"),
        (lambda text: text.replace("<SVMDetector>", "<SVMDetector> .Nan"), "SVMDetector"),
        (lambda text: text.replace("SVMDetector", "other"), "has no weights"),
        (lambda text: text.replace("threshold", "thresh"), "unknown setting"),
        (lambda text: text + " " * 2**25, "limit"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name(exported, tmp_path, change, message):
    (tmp_path / "bad.xml").write_text(change(exported.read_text()))
    with pytest.raises(DetectorError, match=rf"^[^\n]*bad\.xml: [^\n]*{message}[^\n]*$"):
        Detector.load(tmp_path / "bad.xml")


def test_oblong_blocks_are_no_model(tmp_path):
    hog = HOGDescriptor((48, 96), (16, 32), (8, 8), (8, 8), 9)
    hog.setSVMDetector(np.ones(hog.getDescriptorSize()))
    hog.save(tmp_path / "oblong.xml")
    with pytest.raises(DetectorError, match="square blockSize"):
        Detector.load(tmp_path / "oblong.xml")


@pytest.mark.parametrize(
    ("name", "objname", "message"),
    [("no/a.xml", "", "does not exist"), ("a.xml.gz", "", "must end"), ("a.xml", "a b", "objname")],
)
def test_saving_never_fails_quietly(people, tmp_path, name, objname, message):
    with pytest.raises(DetectorError, match=message):
        people.save(tmp_path / name, objname)
    assert not list(tmp_path.iterdir())


def test_export_says_why_it_cannot(exported, tmp_path, capsys):
    before = exported.read_bytes()
    for model, output in [("default", tmp_path / "a.xml"), (exported, exported)]:
        with pytest.raises(SystemExit):
            main(["export", str(model), "-o", str(output)])
    first, second = capsys.readouterr().err.splitlines()
    assert all(word in first for word in ("default", "cascade", "blocks", "regression"))
    assert "is also an input" in second
    assert (exported.read_bytes(), list(tmp_path.iterdir())) == (before, [])
