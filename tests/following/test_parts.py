import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.core.boxes import around
from detector.following.changes import FULL, Changes
from detector.following.perspective import ANYWHERE, Perspective
from detector.following.rounds import Rounds
from detector.search.patches import WantedCells
from detector.search.pyramid import tiles
from tests.following.scenes import MODEL, SIZE, Walker, film

WINDOW = MODEL.stages[0].window


@given(st.floats(-40, -8) | st.floats(8, 40), st.floats(-15, 15))
def test_a_pan_is_measured_to_a_quarter_of_a_cell(right, down):
    luma = next(film([], 1)).luma
    slid = cv2.warpAffine(luma, np.array([[1, 0, right], [0, 1, down]]), SIZE, borderMode=1)
    changes = Changes(luma, SIZE)
    changes.update(slid)
    assert changes.view.offset == pytest.approx((right, down), abs=2) and not changes.view.cut


def test_large_people_do_not_drag_the_scene_along():
    crowd = [Walker({0: x, 1: x + 120}, 235, 220, outfit=x % 3) for x in (40, 140, 240)]
    first, *rest = film(crowd, 1)
    changes = Changes(first.luma, SIZE)
    for frame in rest:
        changes.update(frame.luma)
    assert changes.share > 0.2 and changes.view.offset == pytest.approx((0, 0), abs=1)


@pytest.mark.parametrize("shape", [(1, 1), (7, 100), (100, 9), (17, 23)])
def test_a_picture_of_any_size_has_cells(shape):
    changes = Changes(np.zeros(shape, np.uint8), shape[::-1])
    changes.update(np.full(shape, 99, np.uint8))
    assert changes.shares(np.array([[-50.0, -50, -9, -9]])) == 0 and changes.view.offset == (0, 0)


@given(st.lists(st.tuples(st.floats(20, 780), st.floats(60, 540)), max_size=5), st.floats(56, 120))
def test_patches_reach_every_changed_person_on_the_tiles_own_grid(centres, height):
    changed = np.zeros((75, 100), np.uint8)
    boxes = around(np.reshape(centres, (-1, 2)), *np.full((len(centres), 2), (0.41, 1)).T * height)
    for x0, y0, x1, y1 in np.rint(boxes / 8).astype(int).clip(0):
        changed[y0:y1, x0:x1] = FULL
    level = list(tiles(800, 600, height, WINDOW))
    patches = WantedCells(changed, (8.0, 8.0), WINDOW, least=0.8).patches(level, ANYWHERE)
    for x, y in centres:
        assert any(
            -1 <= (x - p.x) / p.step <= p.columns and -1 <= (y - p.y) / p.step <= p.rows
            for p in patches
        )
    assert bool(patches) == bool(centres)
    for patch in patches:
        steps = (patch.x - level[0].x) / patch.step
        assert steps == pytest.approx(round(steps))


def test_the_perspective_is_learnt_and_extended():
    random, perspective = np.random.default_rng(0), Perspective()
    assert perspective.band(100) == ANYWHERE
    heights = random.uniform(60, 140, 200)
    centres = 50 + heights * random.normal(2, 0.05, 200)
    perspective.learn(around(np.column_stack([centres, centres]), 0.4 * heights, heights))
    for height in (60, 100, 250):
        low, high = perspective.band(height)
        assert -0.6 * height < low - (50 + 2 * height) < 0 < high - (50 + 2 * height) < 0.6 * height


def test_a_change_where_nobody_usually_is_gets_the_wide_round_but_not_the_quick_one():
    changes = Changes(np.zeros((600, 800), np.uint8), (800, 600))
    rounds = Rounds({60.0: list(tiles(800, 600, 60, WINDOW))}, WINDOW, changes, hurried=False)
    heights = np.linspace(55, 90, 100)
    rounds.learn(0, around(np.outer(heights, (4, 1.5)), 0.4 * heights, heights), np.ones(100))
    nothing, low = np.zeros((2, 75, 100), np.uint8)
    low[60:70, 40:45] = FULL
    assert rounds.tiles(0, nothing)
    assert [bool(rounds.tiles(time, low)) for time in (0.3, 0.55, 0.65)] == [False, False, True]
