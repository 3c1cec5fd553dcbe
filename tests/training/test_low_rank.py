import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detector import train
from detector.core.boxes import with_aspect
from detector.features import Picture
from detector.media.images import read_image
from detector.training.low_rank import leading_patterns
from tests.training.streets import CONFIG, SMALL


@given(st.integers(0, 999), st.integers(1, 4))
def test_the_patterns_kept_are_those_of_the_channels_that_vary(seed, rank):
    random = np.random.default_rng(seed)
    template, features = random.normal(size=(8, 12)), random.normal(size=(50, 8, 12))
    template[rank:] *= 100
    features[:, rank:] = 3
    patterns = leading_patterns(template, features, rank)
    np.testing.assert_allclose(template[:rank] @ patterns.T @ patterns, template[:rank], atol=1e-4)


def test_a_template_of_low_rank_scores_much_as_the_whole_one(seen, unseen):
    def margins(rank):
        config = CONFIG.updated(stages=[SMALL | {"rank": rank}], training={"vet": False})
        [stage], random, found = train(seen, config).stages, np.random.default_rng(0), []
        for sample in unseen.samples:
            boxes = with_aspect(sample.people).repeat(40, axis=0)
            boxes += np.tile(random.normal(0, 30, (len(boxes), 2)), 2)
            found += list(stage.look(Picture(read_image(sample.path)), boxes).scores)
        return np.array(found)

    assert np.corrcoef(margins(None), margins(4))[0, 1] > 0.95


def test_a_rank_that_limits_nothing_changes_nothing(seen):
    configs = (CONFIG.updated(stages=[SMALL | {"rank": rank}]) for rank in (None, 999))
    one, other = (train(seen, each.updated(training={"vet": False})) for each in configs)
    np.testing.assert_array_equal(one.stages[0].weights, other.stages[0].weights)
