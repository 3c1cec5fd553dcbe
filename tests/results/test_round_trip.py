"""From `run`, through each format, to our own scoring and to other people's."""

from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from trackers.eval import evaluate_mot_sequence

from detector import Detector, DetectorError, evaluate, load_dataset
from detector.cli import main
from detector.demo import render_clip, write_mot
from detector.evaluation import read_detections, score
from detector.media.images import read_image
from detector.pipeline import Job, Search, run
from detector.results import Result
from tests.datasets.writers import coco_text

SIZE = (320, 240)
FIGURES = ("log_average_miss_rate", "average_precision", "coco_average_precision", "best_f1")
MODEL = Detector.load("fast")


@pytest.fixture(scope="module", params=range(3))
def street(request, tmp_path_factory):
    """A sequence, the same pixels as a video, and its later frames with ids of COCO's kind."""
    random = np.random.default_rng(request.param)
    clip = render_clip(int(random.integers(12, 18)), seed=request.param, size=SIZE, people=3)
    folder = write_mot(clip, tmp_path_factory.mktemp("data") / "street")
    samples = load_dataset(folder).samples
    with av.open(str(folder / "street.avi"), "w") as video:
        stream = video.add_stream("png", 25, width=SIZE[0], height=SIZE[1], pix_fmt="rgb24")
        for sample in samples:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(read_image(sample.path))))
        video.mux(stream.encode())
    later = samples[random.integers(1, 5) :]
    ids = dict(zip(later, random.permutation(len(later)).tolist(), strict=True))
    images = [{"id": id, "file_name": str(sample.path)} for sample, id in ids.items()]
    people = [
        {"image_id": id, "category_id": 7, "bbox": [x0, y0, x1 - x0, y1 - y0]}
        for sample, id in ids.items()
        for x0, y0, x1, y1 in sample.people.tolist()
    ]
    people = [one | {"id": n, "iscrowd": 0, "area": 1} for n, one in enumerate(people, 1)]
    labels = folder.with_name("labels.json")
    labels.write_text(coco_text(images, people, [(1, "dog"), (7, "person")]))
    return folder, labels


def figures(evaluation):
    return [getattr(evaluation, name) for name in FIGURES]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".json", ".txt"])
@pytest.mark.parametrize("track", [False, True], ids=["boxes", "tracks"])
@pytest.mark.parametrize("source", ["video", "folder", "later frames"])
def test_saved_results_score_as_the_model_does(street, tmp_path, source, track, suffix):
    folder, labels = street
    whole, later = load_dataset(folder), load_dataset(labels)
    first = len(whole) - len(later) if source == "later frames" else 0
    pictures = [sample.path for sample in whole.samples[first:]]
    search = Search(MODEL, None if track else -np.inf)
    job = Job(results=tmp_path / f"found{suffix}", track=track, threads=1)
    events = run(search, [folder / "street.avi"] if source == "video" else pictures, job)
    found = [event.detections for event in events if isinstance(event, Result)]
    for dataset in (replace(whole, samples=whole.samples[first:]), later):
        direct, read = found[-len(dataset) :], read_detections(job.results, dataset)
        direct = [replace(one, xyxy=one.xyxy.round(2)) for one in direct]  # as they are written
        expected = score(direct, dataset) if track else evaluate(MODEL, dataset, threads=1)
        assert expected.average_precision > 0.1
        assert figures(score(read, dataset)) == pytest.approx(figures(expected), abs=2e-3)
        for ours, theirs in zip(direct, read, strict=True):
            assert sorted(ours.ids) == sorted(theirs.ids) if track else theirs.ids is None


def test_pycocotools_reads_results_with_a_datasets_ids(street, tmp_path):
    _, labels = street
    dataset, saved = load_dataset(labels), str(tmp_path / "found.json")
    main(
        ["detect", "--model=fast", "--threshold=-99", "--dataset", str(labels), "--results", saved]
    )
    truth = COCO(labels)
    truth.dataset["info"] = {}
    theirs = COCOeval(truth, truth.loadRes(saved), "bbox")
    for step in (theirs.evaluate, theirs.accumulate, theirs.summarize):
        step()
    expected = evaluate(MODEL, dataset).coco_average_precision
    assert theirs.stats[0] == pytest.approx(expected, abs=2e-3) and expected > 0.05
    read = score(read_detections(saved, dataset), dataset)
    assert read.coco_average_precision == pytest.approx(theirs.stats[0])


def test_trackeval_scores_later_frames_against_the_whole_sequence(street, tmp_path):
    folder, _ = street
    samples = load_dataset(folder).samples[6:]
    job = Job(results=tmp_path / "tracks.txt", track=True, fps=8)
    *results, _ = run(Search(MODEL), [sample.path for sample in samples], job)
    assert int(job.results.read_text().splitlines()[-1].split(",")[0]) == samples[-1].image_id
    clear = evaluate_mot_sequence(folder / "gt" / "gt.txt", job.results).CLEAR
    assert sum(len(result.detections) for result in results) == clear.CLR_TP + clear.CLR_FP
    assert clear.CLR_TP > clear.CLR_FP


def test_a_picture_outside_the_dataset_has_no_id(street, tmp_path):
    folder, labels = street
    job = Job(results=tmp_path / "found.json", dataset=load_dataset(labels))
    with pytest.raises(DetectorError, match=r"000001\.jpg: is not an image of"):
        next(run(Search(MODEL), [folder / "img1"], job))
    assert not Path(job.results).exists()
