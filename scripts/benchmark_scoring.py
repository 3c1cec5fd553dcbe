"""Time the scoring of a million detections against pycocotools, from the same JSON file."""

import contextlib
import io
import json
import tempfile
import time
from pathlib import Path

import cyclopts
import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detector.core.arrays import Floats
from detector.core.detections import Detections
from detector.datasets import Dataset, Sample
from detector.evaluation import read_detections, score
from detector.evaluation.summary import as_json

PEOPLE, DETECTIONS = 6, 100
"""Per image. Each image also has one crowd region."""


def main(images: int = 10_000) -> None:
    """Print CPU seconds. pycocotools is spared its size ranges and its limits of 1 and 10."""
    _compile()
    dataset, truth, results = _invent(images)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.json"
        path.write_text(results)
        rows = [_peer(path, truth), *_ours(path, dataset)]
    print(f"| {images * DETECTIONS:,} detections | Read | Score | Total | Ratio | COCO AP |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, reading, scoring, precision in rows:
        total = reading + scoring
        ratio = total / (rows[0][1] + rows[0][2])
        times = f"{reading:.1f} s | {scoring:.1f} s | {total:.1f} s"
        print(f"| {name} | {times} | {ratio:.2f} | {precision:.9f} |")


def _compile() -> None:
    dataset, _, _ = _invent(1)
    as_json(score([Detections(dataset.samples[0].people, np.ones(PEOPLE))], dataset))


def _ours(path: Path, dataset: Dataset) -> list[tuple[str, float, float, float]]:
    start = time.process_time()
    found = read_detections(path, dataset)
    read = time.process_time()
    evaluation = score(found, dataset)
    precision = evaluation.coco_average_precision
    scored = time.process_time()
    as_json(evaluation)
    return [
        ("detector, COCO AP", read - start, scored - read, precision),
        ("detector, every figure", read - start, time.process_time() - read, precision),
    ]


def _peer(path: Path, labels: dict) -> tuple[str, float, float, float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = labels
        truth.createIndex()
        start = time.process_time()
        peer = COCOeval(truth, truth.loadRes(str(path)), "bbox")
        read = time.process_time()
        peer.params.areaRng, peer.params.maxDets = peer.params.areaRng[:1], [DETECTIONS]
        peer.evaluate()
        peer.accumulate()
    return "pycocotools", read - start, time.process_time() - read, peer.eval["precision"].mean()


def _invent(images: int) -> tuple[Dataset, dict, str]:
    """The same labels for us and for pycocotools, and results that find most of the people."""
    random = np.random.default_rng(0)

    def boxes(count: int) -> Floats:
        height = random.uniform(40, 400, count)
        return np.column_stack([random.uniform(0, 900, (count, 2)), 0.41 * height, height]).round(2)

    samples, labels, results = [], [], []
    for image in range(images):
        labelled, found = boxes(PEOPLE + 1), boxes(DETECTIONS)
        found[: PEOPLE + 1] = np.abs(labelled + random.normal(0, 5, labelled.shape)).round(2)
        scores = (random.normal(size=DETECTIONS) + 3 * (np.arange(DETECTIONS) <= PEOPLE)).round(4)
        xyxy = np.hstack([labelled[:, :2], labelled[:, :2] + labelled[:, 2:]])
        samples.append(Sample(Path(f"{image}.jpg"), xyxy[:PEOPLE], xyxy[PEOPLE:], image_id=image))
        common = {"image_id": image, "category_id": 1}
        for row, box in enumerate(labelled.tolist()):
            label = {"id": len(labels) + 1, "bbox": box, "area": 1, "iscrowd": int(row == PEOPLE)}
            labels.append(common | label)
        for box, value in zip(found.tolist(), scores.tolist(), strict=True):
            results.append(common | {"bbox": box, "score": value})
    truth = {
        "info": {},
        "images": [{"id": image} for image in range(images)],
        "categories": [{"id": 1}],
        "annotations": labels,
    }
    return Dataset("invented", tuple(samples)), truth, json.dumps(results)


if __name__ == "__main__":
    cyclopts.run(main)
