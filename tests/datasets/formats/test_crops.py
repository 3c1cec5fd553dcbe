"""Folders of crops, against hand-worked boxes. Pictures are 200x100."""

import numpy as np
import pytest

from detector import load_dataset
from tests.datasets.writers import (
    picture,
    refused,
)


@pytest.mark.parametrize(
    ("size", "tall"), [((64, 128), 96), ((70, 134), 96), ((96, 160), 96), ((32, 64), 48)]
)
def test_the_person_is_centred(tmp_path, size, tall):
    picture(tmp_path / "pos" / "a.png", size)
    picture(tmp_path / "neg" / "b.png")
    negative, positive = load_dataset(tmp_path).samples
    ((x0, y0, x1, y1),) = positive.people
    np.testing.assert_allclose([x0 + x1, y0 + y1, y1 - y0, x1 - x0], [*size, tall, 0.41 * tall])
    assert (positive.exhaustive, negative.exhaustive, len(negative.people)) == (False, True, 0)


def test_whole_photographs_are_not_taken_for_crops(tmp_path):
    picture(tmp_path / "pos" / "a.png")
    refused(tmp_path, "a.png: is 200x100")
