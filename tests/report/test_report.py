import io
import re
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.datasets import Dataset, Sample
from detector.evaluation import score
from detector.media.images import write_image
from detector.report import write_report
from detector.report.gallery import galleries, worst_false_positives, worst_misses

PEOPLE = as_boxes([[10, 10, 51, 110], [100, 10, 141, 110], [200, 10, 250, 132]])
POST = [300, 10, 341, 110]
FOUND = Detections(as_boxes([POST, PEOPLE[0], PEOPLE[1], [0, 0, 0, 0]]), np.array([2.0, 1, -1, -2]))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data.strip())


@pytest.fixture
def dataset(tmp_path):
    """A dark picture with one white post."""
    pixels = np.zeros((200, 400), np.uint8)
    pixels[10:110, 300:341] = 255
    write_image(tmp_path / "<b>&.jpg", pixels)
    return Dataset("data", (Sample(tmp_path / "<b>&.jpg", PEOPLE),))


def test_the_page_stands_alone_and_shows_names_as_text(tmp_path, dataset):
    names = ["<script>$x^$</script>", "nothing"]
    evaluations = [score([FOUND], dataset, 0, names[0]), score([FOUND[:0]], dataset, 0, names[1])]
    write_report(tmp_path / "report.html", evaluations, "<i>street")
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"b", "i", "script", "link"}
    assert {"<b>&.jpg", "Evaluation on <i>street", "50.0%", "33.3%", *names} <= set(page.text)
    kinds = [re.match("data:image/(.*?);base64,", link)[1] for link in page.links]
    assert kinds == ["svg+xml"] * 2 + ["jpeg"] * (1 + 2 + 3)
    assert b"<svg" in b64decode(page.links[0].partition(",")[2])


def test_the_worst_mistakes_come_first(dataset):
    evaluation = score([FOUND], dataset, 0)
    assert [mistake.box.tolist() for mistake in worst_false_positives(evaluation)] == [POST]
    captions = [mistake.caption for mistake in worst_misses(evaluation)]
    assert captions == ["122 px, no match", "100 px, score -1"]


def test_a_tile_is_centred_on_the_mistake(dataset):
    [([post, _], _)] = galleries([score([FOUND], dataset)])
    rows, columns = np.nonzero(np.asarray(Image.open(io.BytesIO(post.jpeg))).min(axis=2) > 200)
    assert (rows.mean(), columns.mean()) == pytest.approx((144, 96), abs=2)


@pytest.mark.parametrize(("sequence", "shown"), [(None, 5), ("video", 1)])
def test_a_mistake_that_stays_through_a_video_is_shown_once(dataset, sequence, shown):
    frames = Dataset("data", (replace(dataset.samples[0], sequence=sequence),) * 5)
    assert len(worst_false_positives(score([FOUND] * 5, frames, 0))) == shown
