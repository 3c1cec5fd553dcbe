"""How well a model, or any detector's results, agree with a dataset's labels."""

from detector.evaluation.figures import Evaluation
from detector.evaluation.results import read_detections
from detector.evaluation.scoring import evaluate, score
from detector.evaluation.subset import Subset

__all__ = ["Evaluation", "Subset", "evaluate", "read_detections", "score"]
