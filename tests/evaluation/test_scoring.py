import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.core.boxes import areas, as_boxes, intersections, iou, with_aspect
from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.datasets import Dataset, Sample, load_dataset
from detector.evaluation import read_detections, score
from detector.evaluation.summary import as_json

NOTHING = Detections(as_boxes(), np.empty(0))


def person(x, height=100):
    return [x, 0, x + 0.41 * height, height]


def dataset_of(*people, **fields):
    return Dataset("data", tuple(Sample(Path("a.jpg"), as_boxes(p), **fields) for p in people))


def random_case(seed, most=40):
    """Crowded whole-pixel boxes and coarse scores, so that ties and near things are common."""
    random = np.random.default_rng(seed)

    def boxes(count, size=40):
        corners = random.integers(0, 40, (count, 2))
        return as_boxes(np.hstack([corners, corners + random.integers(10, size, (count, 2))]))

    samples, found = [], []
    for id in random.permutation(random.integers(1, 13)):
        people = boxes(random.integers(not samples, 6))
        samples.append(Sample(Path(), people, boxes(random.integers(3), 70), image_id=int(id)))
        near = np.repeat(people, 2, axis=0) + random.integers(-3, 4, (2 * len(people), 4))
        xyxy = np.vstack([near, boxes(random.integers(most))])
        found.append(Detections(xyxy, random.integers(-30, 30, len(xyxy)) / 10))
    return found, Dataset("random", tuple(samples))


def slow_counts(found, dataset, threshold):
    """Hits and false positives, matching afresh at this threshold."""
    hits = false = 0
    labels = np.vstack([sample.people for sample in dataset.samples])
    standing = np.mean([0.2 <= (x1 - x0) / (y1 - y0) <= 0.55 for x0, y0, x1, y1 in labels]) >= 0.25
    shaped = with_aspect if standing else np.copy
    for detections, sample in zip(found, dataset.samples, strict=True):
        free = list(shaped(sample.people))
        for row in np.argsort(-detections.scores, kind="stable"):
            if detections.scores[row] < threshold:
                break
            box = shaped(detections.xyxy[[row]])
            overlaps = iou(box, as_boxes(free))[0]
            if overlaps.max(initial=0) >= 0.5:
                free.pop(np.flatnonzero(overlaps == overlaps.max())[-1])
                hits += 1
            elif intersections(box, sample.ignored).max(initial=0) < areas(box)[0] / 2:
                false += 1
    return hits, false


@pytest.mark.parametrize(("width", "recall"), [(20, 1), (100, 0), (200, 0)])
def test_only_standing_people_are_scored_at_the_standard_width(width, recall):
    found = Detections(as_boxes([79.5, 0, 120.5, 100]), np.ones(1))
    assert score([found], dataset_of([100 - width / 2, 0, 100 + width / 2, 100])).recall == recall


@pytest.mark.parametrize("seed", range(8))
def test_figures_equal_a_slow_reading_of_the_protocol(seed):
    found, dataset = random_case(seed, most=5)
    # Off the pixel grid, no overlap is so near one half that rounding decides.
    noise = np.random.default_rng(seed).random
    found = [Detections(one.xyxy + noise(one.xyxy.shape), one.scores) for one in found]
    people = sum(len(sample.people) for sample in dataset.samples)
    thresholds = {math.inf, *np.concatenate([one.scores for one in found])}
    points = [slow_counts(found, dataset, threshold) for threshold in thresholds]
    misses = [
        1 - max(hits for hits, false in points if false / len(dataset) <= rate) / people
        for rate in 10 ** np.linspace(-2, 0, 9)
    ]
    precisions = [
        max((hits / (hits + false) for hits, false in points if hits >= wanted), default=0)
        for wanted in range(1, people + 1)
    ]
    hits, false = slow_counts(found, dataset, 0.5)

    result = score(found, dataset, 0.5)
    assert result.log_average_miss_rate == pytest.approx(np.prod(misses) ** (1 / 9), abs=1e-9)
    assert result.average_precision == pytest.approx(np.mean(precisions))
    assert (result.precision, result.recall) == (hits / max(hits + false, 1), hits / people)
    best = max(2 * hits / (hits + false + people) for hits, false in points)
    assert score(found, dataset, result.best_threshold).f1 == result.best_f1 == best


def pycocotools_figures(found, dataset):
    coco = pytest.importorskip("pycocotools.coco")
    cocoeval = pytest.importorskip("pycocotools.cocoeval")

    def entry(sample, box, **more):
        bbox = [*box[:2], *(box[2:] - box[:2])]
        return {"image_id": sample.image_id, "category_id": 1, "bbox": bbox, "area": 1, **more}

    labels = [
        entry(sample, box, iscrowd=crowd)
        for sample in dataset.samples
        for crowd, boxes in enumerate([sample.people, sample.ignored])
        for box in boxes
    ]
    truth = coco.COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": sample.image_id} for sample in dataset.samples],
        "categories": [{"id": 1}],
        "annotations": [label | {"id": id} for id, label in enumerate(labels, 1)],
    }
    truth.createIndex()
    results = [
        entry(sample, box, score=value)
        for sample, one in zip(dataset.samples, found, strict=True)
        for box, value in zip(one.xyxy, one.scores, strict=True)
    ]
    peer = cocoeval.COCOeval(truth, truth.loadRes(results), "bbox")
    peer.params.areaRng = peer.params.areaRng[:1]
    peer.evaluate()
    peer.accumulate()
    precision = peer.eval["precision"][..., -1]
    return precision.mean(), precision[0].mean()


def assert_equals_pycocotools(found, dataset):
    result = score(found, dataset)
    ours = result.coco_average_precision, result.coco_average_precision_50
    assert ours == pytest.approx(pycocotools_figures(found, dataset), abs=1e-12)


@given(st.integers(0, 10**6), st.sampled_from([3, 150]))
def test_coco_precision_equals_pycocotools_on_random_detections(seed, most):
    assert_equals_pycocotools(*random_case(seed, most))


@pytest.mark.parametrize("sequence", ["TUD-Campus", "MOT16-11"])
def test_coco_precision_equals_pycocotools_on_real_detections(public_data, sequence):
    folder = public_data / "MOT" / sequence
    dataset = load_dataset(folder)
    assert_equals_pycocotools(read_detections(folder / "det" / "det.txt", dataset), dataset)


def test_empty_results_score_zero():
    figures = as_json(score([NOTHING], dataset_of([person(0)])))
    assert figures["log_average_miss_rate"] == 1
    assert figures["miss_rate_interval"] == (1, 1)
    assert figures["threshold"] is figures["best_threshold"] is None
    for name in ("average_precision", "coco_average_precision", "precision", "recall", "f1"):
        assert figures[name] == 0


def test_width_matters_only_to_coco():
    wide = Detections(as_boxes([-50, 0, 91, 100]), np.ones(1))
    result = score([wide], dataset_of([person(0)]))
    assert (result.average_precision, result.coco_average_precision) == (1, 0)


def test_images_that_do_not_count_add_no_false_positives():
    found = Detections(as_boxes(person(0)), np.ones(1))
    for counted, expected in ((True, (2, 0.5)), (False, (1, 1))):
        samples = dataset_of([person(0)]).samples + dataset_of([], counted=counted).samples
        result = score([found, found], Dataset("data", samples))
        assert (result.images, result.precision) == expected


def test_each_height_is_judged_against_all_false_positives():
    people = [person(0, 60), person(100, 95), person(200, 96), person(300, 150)]
    found = Detections(as_boxes([people[2], person(900, 500), people[0]]), np.array([3.0, 2, 1]))
    small, large = score([found], dataset_of(people), threshold=1.5).by_height
    assert (small.low, small.high, small.people, small.recall) == (48, 96, 2, 0)
    assert small.log_average_miss_rate == pytest.approx(0.5 ** (1 / 9))
    assert (large.people, large.recall) == (2, 0.5)
    assert large.log_average_miss_rate == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("found", "people", "message"),
    [
        ([NOTHING], [], "no labelled people"),
        ([], [person(0)], "results for 0 images"),
        ([Detections(as_boxes(person(0)), np.array([np.nan]))], [person(0)], "not a finite"),
        ([Detections([person(0)], [2, 1])], [person(0)], r"shape \(2, 4\), not \(1, 4\)"),
        ([Detections([[300, 0, 41, 100]], [1])], [person(0)], "give x0, y0, x1, y1"),
    ],
)
def test_what_cannot_be_scored_is_refused(found, people, message):
    with pytest.raises(DetectorError, match=message):
        score(found, dataset_of(people))


@pytest.mark.parametrize("nothing", [(), [], np.array([])])
def test_results_are_taken_as_other_detectors_give_them(nothing):
    data = Dataset("data", tuple(Sample(Path(name), as_boxes(person(0))) for name in "abc"))
    lists, column = Detections([person(0)], [1]), Detections([person(0)], np.ones((1, 1)))
    scored = score([lists, Detections(nothing, nothing), column], data)
    assert (scored.recall, scored.precision) == (2 / 3, 1)


def test_a_notebook_shows_a_dataset_and_its_evaluation_in_a_line():
    data = Dataset("data", (Sample(Path("a.jpg"), as_boxes([person(0), person(100)])),) * 500)
    scored = score([Detections([person(0)], [1])] * 500, data, name="half")
    assert repr(data) == "Dataset('data', images=500, people=1000)"
    assert repr(scored) == "Evaluation('half', log_average_miss_rate=0.500)"
