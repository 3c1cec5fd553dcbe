from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from detector.core.boxes import as_boxes
from detector.core.detections import Detections
from detector.datasets.dataset import Dataset, Sample
from detector.evaluation import score
from detector.training.calibration import calibrate
from detector.training.examples import PROPOSALS_PER_PERSON, WINDOWS_PER_PERSON, Shares
from detector.training.labels import Vetted, is_negative
from detector.training.pool import Negatives, Pool
from detector.training.positives import _shares
from detector.training.regression import BoxRegression
from detector.training.validation import in_words


def offer(hardness):
    values = np.array(hardness, float)
    return Negatives(values[:, None], np.tile(values[:, None], 5), values)


@given(st.lists(st.integers(0, 999), unique=True))
def test_the_pool_keeps_the_hardest_negatives_once_each(hardness):
    pool = Pool(1, max_positives=3, max_negatives=10)
    pool.add_positives(0, np.full((5, 1), -1), np.random.default_rng(0))
    assert pool.add_negatives([(0, offer(hardness))]) == (min(10, len(hardness)), 1)
    assert pool.add_negatives([(0, offer(hardness))]) == (0, 1)
    assert sorted(pool.features[pool.labels < 0, 0]) == sorted(hardness)[-10:]
    assert pool.features[pool.labels > 0, 0].tolist() == [-1] * 3


def test_the_pool_stops_taking_offers_once_half_of_it_is_new():
    pool = Pool(1, max_positives=1, max_negatives=10)
    offers = ((image, offer([image, image + 0.5])) for image in range(100))
    assert pool.add_negatives(offers) == (6, 3)
    assert next(offers)[0] == 3


def test_support_vectors_outlast_harder_newcomers():
    pool = Pool(1, max_positives=1, max_negatives=4)
    pool.add_negatives([(0, offer([1, 2, 3, 4]))])
    pool.rank(np.array([1.0, 2, 3, 4]), multipliers=np.array([0.5, 0, 0, 0]))
    pool.add_negatives([(1, offer([5, 6, 7, 8]))])
    assert sorted(zip(pool.features[:, 0], pool.multipliers, strict=True)) == [
        (1, 0.5),
        (6, 0),
        (7, 0),
        (8, 0),
    ]


@pytest.mark.parametrize(("exhaustive", "background"), [(True, True), (False, False)])
def test_what_may_be_mined(exhaustive, background):
    sample = Vetted(Path(), as_boxes([0, 0, 82, 200]), as_boxes([500, 0, 700, 200]), exhaustive)
    person, leg = [4, 4, 86, 204], [20, 120, 50, 195]
    elsewhere, ignored = [200, 0, 241, 100], [490, 0, 531, 100]
    found = is_negative(as_boxes([person, leg, elsewhere, ignored]), sample, 0.41)
    assert found.tolist() == [False, True, background, False]


@pytest.mark.parametrize("in_view", [0.52, 0.6, 0.8])
def test_someone_whose_label_ends_at_the_pictures_edge_is_not_mined(in_view):
    bottom = round(100 + 200 * in_view)
    sample = Vetted(Path(), as_boxes([111, 100, 171, bottom]), size=(400, bottom))
    whole, beside = [100, 100, 182, 300], [250, 100, 332, 300]
    assert is_negative(as_boxes([whole, beside]), sample, 0.41).tolist() == [False, True]


def test_only_a_part_of_someone_passed_over_may_be_mined():
    sample = Vetted(Path(), passed_over=as_boxes([0, 0, 200, 200]))
    assert is_negative(as_boxes([[0, 20, 60, 170], [0, 0, 33, 80]]), sample, 0.41).tolist() == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("others", "cramped", "shares"),
    [(150, 100, (0.5, 0.25)), (50, 100, (1, 0.5)), (0, 400, (0, 0.25)), (200, 0, (0.5, 0))],
)
def test_people_who_fill_their_picture_get_the_room_that_is_left(others, cramped, shares):
    found = Shares(*_shares(np.repeat([False, True], [others, cramped]), 100, 0.25, True, False).T)
    assert found.labelled == pytest.approx(shares) and found.proposed == pytest.approx(shares)


@pytest.mark.parametrize(("last", "moved"), [(False, (1, 0)), (True, (0.25, 0.25))])
def test_beside_enough_others_spare_labels_teach_only_the_last_move(last, moved):
    shares = Shares(*_shares(np.repeat([False, True], [1000, 3000]), 1000, 0.25, False, last).T)
    assert shares.labelled == pytest.approx((0.75, 0))
    assert shares.labelled_moved == pytest.approx(moved)
    assert shares.proposed_moved.any() != last
    assert 3000 * PROPOSALS_PER_PERSON * shares.proposed[1] == pytest.approx(
        250 * WINDOWS_PER_PERSON
    )


def test_the_scan_keeps_no_room_for_people_whom_it_is_not_shown():
    shares = Shares(*_shares(np.repeat([False, True], [1000, 3000]), 1000, 1, True, False).T)
    assert shares.labelled == pytest.approx((1, 0))


def regressed(spoilt):
    """Our weights and biases, and ridge regression's before and after spoiling some moves."""
    random = np.random.default_rng(0)
    features = random.normal(size=(600, 8))
    moves = features @ random.normal(size=(8, 4)) + random.choice([-0.5, 0.5], (600, 4))
    given = moves + 30 * (np.arange(600) < spoilt)[:, None]
    regression = BoxRegression(8, 600)
    regression.add(features, given, random)
    peers = [Ridge(alpha=0.03 * 600).fit(features, each) for each in (moves, given)]
    ours = np.column_stack(regression.fit(np.zeros((4, 8), np.float32)))
    return ours, *(np.column_stack([peer.coef_, peer.intercept_]) for peer in peers)


def test_without_outliers_the_box_regression_is_ridge_regression():
    ours, peer, _ = regressed(spoilt=0)
    np.testing.assert_allclose(ours, peer, atol=1e-4)


def test_a_few_wrong_boxes_hardly_pull_the_box_regression():
    ours, clean, pulled = regressed(spoilt=12)
    assert abs(ours - clean).max() < abs(pulled - clean).max() / 4


def test_calibration_recovers_a_known_curve():
    random = np.random.default_rng(0)
    scores = random.uniform(-1, 2, 20_000)
    hits = random.random(len(scores)) < 1 / (1 + np.exp(-3 * (scores - 0.4)))
    found = calibrate(SimpleNamespace(scores=scores, is_hit=hits))
    assert (found.slope, found.midpoint) == pytest.approx((3, 0.4), rel=0.05)


def perfect(images):
    people = as_boxes([[0, 0, 41, 100], [100, 0, 141, 100]])
    dataset = Dataset("", (Sample(Path(), people),) * images)
    return score([Detections(people, np.ones(2))] * images, dataset)


def test_a_few_frames_give_counts_and_no_figure_is_zero():
    assert in_words(perfect(3)).startswith("finds 6 of 6 held-out labels, with 0 false alarms")
    assert in_words(perfect(50)).startswith("validation miss rate 0.5%, on 100 labels")
