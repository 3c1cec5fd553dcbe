from dataclasses import replace

from detector import Detector, evaluate, load_dataset, train
from detector.datasets.split import split
from detector.training.validation import validate


def test_adapting_to_real_footage_helps_there_and_forgets_little(public_data):
    campus, start = load_dataset(public_data / "MOT/TUD-Campus"), Detector.load()
    adapted = train(replace(campus, samples=campus.samples[:45]), init=start)
    later = replace(campus, samples=campus.samples[50:])
    _, inria = split(load_dataset(public_data / "INRIAPerson/Train"), 0.1, seed=0)

    def change(measure, data):
        return (
            measure(adapted, data).log_average_miss_rate
            - measure(start, data).log_average_miss_rate
        )

    assert change(evaluate, later) < 0
    assert change(validate, inria) <= 0.03
