import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.metrics import bootstrap
from detector.metrics.curve import Curve


def test_a_curve_worked_by_hand():
    is_hit = np.array([1, 0, 1, 1, 0], bool)
    curve = Curve.trace(np.array([5.0, 4, 3, 2, 1]), is_hit, people=4, images=10)
    assert curve.average_precision() == pytest.approx((1 + 0.75 + 0.75) / 4)
    # One false positive in ten images is allowed from the fifth reference rate, 0.1, onwards.
    assert curve.miss_rates().tolist() == [0.75] * 4 + [0.25] * 5
    assert curve.log_average_miss_rate() == pytest.approx((0.75**4 * 0.25**5) ** (1 / 9))
    assert curve.best_threshold() == 1.5
    assert curve.precision[curve.point_at(3)] == pytest.approx(2 / 3)
    assert curve.recall[curve.point_at(3.1)] == 0.25


@pytest.mark.parametrize("is_hit", [[True, False], [False, True]])
def test_equal_scores_count_together(is_hit):
    curve = Curve.trace(np.ones(2), np.array(is_hit), people=2, images=2)
    assert curve.average_precision() == 0.25
    assert curve.miss_rates().tolist() == [1] * 7 + [0.5] * 2


@given(st.integers(0, 10**6))
def test_the_interval_equals_that_of_really_copying_images(seed):
    random = np.random.default_rng(seed)
    images, count = random.integers(1, 30), random.integers(0, 80)
    scores = -np.sort(random.integers(0, 20, count)).astype(float)
    is_hit, found_in = random.random(count) < 0.5, random.integers(images, size=count)
    people_in = np.r_[found_in[is_hit], random.integers(images, size=5)]

    draws, figures = np.random.default_rng(0), []
    for _ in range(20):
        copies = np.bincount(draws.integers(images, size=images), minlength=images)
        if people := copies[people_in].sum():
            rows = np.repeat(np.arange(count), copies[found_in])
            curve = Curve.trace(scores[rows], is_hit[rows], people, images)
            figures.append(curve.log_average_miss_rate())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bootstrap, "RESAMPLES", 20)
        interval = bootstrap.miss_rate_interval(scores, is_hit, found_in, people_in, images)
    assert interval == pytest.approx(np.percentile(figures, [2.5, 97.5]))
