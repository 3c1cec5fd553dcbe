import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from detector import Detector
from detector.core.boxes import heights, iou, with_aspect
from detector.core.settings import SearchSettings, StageSettings
from detector.demo import render_clip
from detector.features import Picture
from detector.search.cascade import search
from detector.search.pyramid import level_heights, levels, tiles
from detector.search.scan import Template, peaks
from detector.search.stage import OUTPUTS, Stage, moves_between
from detector.search.window import Window

small = st.integers(1, 7)


@given(st.integers(0, 999), st.integers(1, 20), small, small, small, st.integers(0, 2))
def test_sliding_equals_a_dot_product_at_every_place(seed, channels, rows, columns, rank, margin):
    random = np.random.default_rng(seed)
    grid = random.random((channels, 45, 60), np.float32)
    weights = random.normal(size=(channels, rank)) @ random.normal(size=(rank, rows * columns))
    weights = weights.reshape(channels, rows, columns)
    inner = grid[:, margin : 45 - margin, margin : 60 - margin]
    expected = np.einsum(
        "cyxij,cij->yx", sliding_window_view(inner, (rows, columns), (1, 2)), weights
    )
    np.testing.assert_allclose(
        Template(weights, 0.5).scores(grid, margin), expected + 0.5, atol=1e-3
    )


def test_peaks_worked_by_hand():
    scores = np.array([[5, 1, 3, 3], [1, 0, 1, 1], [2, 1, -1, 4]], np.float32)
    assert peaks(scores, 2.5).tolist() == [[0, 0], [0, 2], [2, 3]]


@pytest.mark.parametrize("name", ["default", "fast", "classic"])
def test_a_score_in_the_scan_is_w_x_plus_b_on_the_features_that_mining_stores(name):
    model = Detector.load(name)
    picture, stage = Picture(render_clip(1, size=(900, 300))[0].image), model.stages[0]
    settings = model.config.updated(search={"cut_off": 0}).search
    found = search(picture, [stage], settings, (70, math.inf), [-math.inf])
    found = found.take(np.arange(0, len(found.scores), 9))
    stored = stage.window.describe(picture, found.windows)
    assert len(stored) > 50
    np.testing.assert_allclose(stored @ stage.weights[0] + stage.biases[0], found.scores, atol=1e-3)


@given(st.floats(40, 200), st.floats(1, 30), st.integers(1, 12))
def test_every_height_is_within_half_a_level_of_one(low, spread, per_octave):
    levels = np.array(level_heights(low, low * spread, per_octave))
    wanted = np.geomspace(low, low * spread, 50)
    assert abs(np.log2(wanted[:, None] / levels)).min(axis=1).max() <= 0.5 / per_octave + 1e-6
    assert low - 1e-6 <= levels.min() <= levels.max() <= low * spread + 1e-6


@pytest.mark.parametrize(
    ("heights", "octaves"),
    [
        ((50, 200), [1 / 4, 3 / 4, 7 / 6, 9 / 6, 11 / 6]),
        ((50, 100), [1 / 4, 3 / 4]),
        ((100, 200), [7 / 6, 9 / 6, 11 / 6]),
    ],
)
def test_taller_people_can_have_one_more_level_in_each_octave(heights, octaves):
    settings = SearchSettings(levels_per_octave=2, denser_from=100)
    found = levels((400, 400), heights, settings, Window(StageSettings(), slides=True))
    assert list(found) == pytest.approx(50 * np.exp2(octaves))


@given(st.integers(60, 4000), st.integers(110, 4000))
def test_tiles_make_one_even_grid_centred_on_the_image(width, height):
    parts = list(tiles(width, height, 96, Window(StageSettings(), slides=True)))
    xs = sorted({tile.x + tile.step * k for tile in parts for k in range(tile.columns)})
    ys = sorted({tile.y + tile.step * k for tile in parts for k in range(tile.rows)})
    assert sum(tile.rows * tile.columns for tile in parts) == len(xs) * len(ys)
    assert set(np.diff(xs)) | set(np.diff(ys)) <= {8}
    assert (xs[0] + xs[-1], ys[0] + ys[-1]) == (width, height)


@given(st.integers(0, 999), st.sampled_from([0.41, 1, 2.5]))
def test_a_stage_applies_the_move_that_moves_between_measures(seed, aspect):
    random = np.random.default_rng(seed)
    window = np.array([[10.0, 20, 10 + 100 * aspect, 120]])
    person = window + random.uniform(-6, 6, 4)
    size = Window(StageSettings(), slides=False).size
    biases = np.append(0, moves_between(window, person, aspect))
    stage = Stage(StageSettings(), False, np.zeros((OUTPUTS, size)), biases, aspect)
    np.testing.assert_allclose(stage.judge(np.ones((1, size), np.float32), window).boxes, person)


def test_a_look_moves_a_loose_box_towards_its_person():
    frame = render_clip(1, people=3, seed=2)[0]
    people = frame.boxes[frame.visibility > 0.95]
    people = with_aspect(np.tile(people, (2, 1)))
    shifts = np.repeat([[-0.08, 0.06], [0.08, -0.06]], len(people) // 2, axis=0)
    loose = people + np.tile(shifts, 2) * heights(people)[:, None]
    moved = with_aspect(Detector.load().stages[2].look(Picture(frame.image), loose).boxes)
    assert iou(loose, people).diagonal().max() < 0.62
    assert iou(moved, people).diagonal().mean() > 0.72
