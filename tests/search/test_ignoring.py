"""`--ignore`, against searching everywhere and dropping people afterwards."""

import json

import numpy as np
import pytest
from matplotlib.path import Path as Outline

from detector import DetectorError, Ignored
from detector.cli import main
from detector.media.images import write_image
from tests.following.scenes import MODEL, Walker, everyone, film, followed

LEFT = (0, 0, 250, 0, 250, 239, 0, 239)
TRIO = [Walker({0: x, 4: x + 50}, outfit=n) for n, x in enumerate((50, 150, 300))]


@pytest.fixture(scope="module")
def image():
    return next(film(TRIO, 1)).image


@pytest.mark.parametrize("seed", range(12))
def test_only_those_who_stand_in_it_are_dropped(image, seed):
    corners = np.random.default_rng(seed).uniform((0, 150), (400, 240), (3, 2))
    corners[0, 1], corners[1, 1] = 240, 0
    boxes = MODEL.detect(image).xyxy
    inside = Outline(corners).contains_points([((x0 + x1) / 2, y) for x0, _, x1, y in boxes])
    found = MODEL.detect(image, ignore=Ignored([corners]))
    assert len(boxes) == 3 and found.xyxy == pytest.approx(boxes[~inside], abs=2)


def test_a_polygon_over_the_head_alone_drops_nobody(image):
    assert len(MODEL.detect(image, ignore=Ignored([(0, 0, 400, 0, 400, 195, 0, 195)]))) == 3


def test_it_is_not_searched(image, scanned):
    MODEL.detect(image)
    whole = sum(scanned)
    assert len(MODEL.detect(image, ignore=Ignored([LEFT]))) == 1
    assert sum(scanned) - whole < 0.55 * whole
    scanned.clear()
    assert not MODEL.detect(image, ignore=Ignored([(0, 0, 400, 0, 400, 240, 0, 240)]))
    assert not scanned


def test_nor_is_it_when_tracking(scanned):
    frames = list(film(TRIO, 3))
    assert everyone(followed(frames)) == {1, 2, 3}
    whole = sum(scanned)
    assert everyone(followed(frames, ignored=Ignored([LEFT]))) == {1}
    assert sum(scanned) - whole < 0.6 * whole


def test_someone_who_walks_through_is_absent_meanwhile():
    strip = Ignored([(170, 0, 230, 0, 230, 240, 170, 240)])
    people = followed(film([Walker({0: 40, 5: 360})], 5), ignored=strip)
    places = [(x0 + x1) / 2 for found in people.values() for x0, _, x1, _ in found.xyxy]
    assert everyone(people) == {1} and not any(170 < x < 230 for x in places)


def test_the_option_can_be_repeated(image, tmp_path, capsys):
    write_image(path := tmp_path / "a.png", image)
    areas = ["--ignore", "0,0,99,0,99,240,0,240", "--ignore", "(250, 0) (400, 240) (250, 240)"]
    main(["detect", str(path), "--json", *areas])
    (person,) = json.loads(capsys.readouterr().out)["detections"]
    assert person["box"][0] < 150 < person["box"][2]


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ("0,0,50,50", "3 or more points"),
        ("0,0,50,50,9", "left over"),
        ("0,0,a,5,9,9", "expected numbers"),
        ("0,0,nan,5,9,9", "expected numbers"),
        ("0,0,5,5,9,9", "in a row"),
        ("0,0,50,50,50,0,0,50", "edges cross"),
        ("0,0,0.5,0,0.5,1", "fractions"),
        ("0,0,1920,0,0,200", "1920,0 is outside the picture, which is 400x240"),
        ("405,0,420,0,420,50", "outside the picture"),
    ],
)
def test_a_bad_polygon_is_explained(image, points, cause):
    with pytest.raises(DetectorError, match=cause):
        MODEL.detect(image, ignore=Ignored([points]))
