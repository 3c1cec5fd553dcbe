from dataclasses import replace

import numpy as np
import pytest

from detector import Detector, DetectorError, train
from detector.training.checkpoint import Checkpoint
from tests.training.streets import ONE_STAGE


def test_a_model_given_as_the_checkpoint_is_not_replaced(seen, tmp_path):
    Detector.load("classic").save(path := tmp_path / "mine.npz")
    before = path.read_bytes()
    with pytest.raises(DetectorError, match="not a checkpoint"):
        train(seen, ONE_STAGE, checkpoint=path, threads=1)
    assert path.read_bytes() == before


def test_datasets_may_move_but_not_be_merged(seen, tmp_path):
    def checkpoint(source):
        samples = tuple(replace(one, source=source(one.source)) for one in seen.samples)
        card = Detector.load("classic").card
        return Checkpoint.of(tmp_path / "saved", replace(seen, samples=samples), card, None)

    checkpoint(str).save_verdicts(np.arange(3))
    (moved := checkpoint("moved/{}".format)).resume()
    assert moved.verdicts().tolist() == [0, 1, 2]
    with pytest.raises(DetectorError, match=r"other data .* delete it"):
        checkpoint(lambda _: "their parent").resume()
