"""How well a model, or any detector's results, agree with a dataset's labels."""

from detector.evaluation.figures import Evaluation
from detector.evaluation.scoring import evaluate, score

__all__ = ["Evaluation", "evaluate", "score"]
