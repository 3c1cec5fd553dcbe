import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.datasets import Dataset, Sample, load_dataset
from detector.demo import render_clip, write_mot
from detector.evaluation import read_detections
from detector.results import Result, open_results

BOX = [10, 20, 40, 100]


def named(*paths, ids=None, **fields):
    pairs = zip(paths, ids or [None] * len(paths), strict=True)
    return Dataset("data", tuple(Sample(Path(p), image_id=id) for p, id in pairs), **fields)


def line(source, score=1, **fields):
    people = [{"box": BOX, "score": score}]
    return json.dumps({"source": source, "detections": people} | fields) + "\n"


def coco(*results):
    return json.dumps([{"image_id": 1, "bbox": [10, 20, 30, 80], "score": 1} | r for r in results])


@pytest.fixture
def scores(tmp_path):
    """Read a file with this text, and give each image's scores."""

    def read(text, dataset, category=None):
        (tmp_path / "results").write_bytes(text.encode())
        found = read_detections(tmp_path / "results", dataset, category)
        assert all(box.tolist() == BOX for one in found for box in one.xyxy)
        return [one.scores.tolist() for one in found]

    return read


@pytest.fixture(scope="module")
def sequences(tmp_path_factory):
    root = tmp_path_factory.mktemp("sequences")
    for name in ("north", "south"):
        write_mot(render_clip(3, size=(160, 120)), root / name)
    return root


@pytest.mark.parametrize(
    ("suffix", "video"), [(".jsonl", 0), (".jsonl", 1), (".json", 0), (".json", 1), (".txt", 1)]
)
def test_what_detect_writes_reads_back(tmp_path, sequences, suffix, video):
    dataset = load_dataset(sequences / "north")
    writer = open_results(path := tmp_path / f"results{suffix}")
    for frame, sample in enumerate(dataset.samples):
        place = ("walk.mp4", frame, frame / 25) if video else (str(sample.path), 0, None)
        people = sample.people[:frame]
        writer.write(Result(*place, 160, 120, Detections(people, -np.arange(len(people)) / 2)))
    writer.close()
    for frame, found in enumerate(read_detections(path, dataset)):
        assert found.xyxy == pytest.approx(dataset.samples[frame].people[:frame], abs=0.011)
        assert found.scores.tolist() == [0, -0.5][:frame]


@pytest.mark.parametrize(
    "text",
    [
        "2,-1,11,21,30,80,0.5,-1,-1,-1",
        "\ufeff2, -1, 11, 21, 30, 80, 0.5,\r\n,,,\r\n\r\n",
        "# frame id box score\n2.0 -1  11 21 30 80 5e-1\n",
        "2;-1;11,0;21;30;80;0,5\n",
        "2\t-1\t11\t21\t30\t80\t0,5\n",
    ],
)
def test_mot_text_as_people_save_it(scores, text):
    assert scores(text, named("a.jpg", "b.jpg")) == [[], [0.5]]


def test_several_sequences_take_a_folder(tmp_path, sequences, scores):
    dataset = load_dataset(sequences)
    with pytest.raises(DetectorError, match="several sequences"):
        scores("1,1,11,21,30,80", dataset)
    (tmp_path / "north.txt").write_text("1,1,11,21,30,80")
    with pytest.raises(DetectorError, match="without MOT text for south"):
        read_detections(tmp_path, dataset)
    (tmp_path / "south.txt").write_text("3,1,11,21,30,80")
    assert [len(one) for one in read_detections(tmp_path, dataset)] == [1, 0, 0, 0, 0, 1]


def test_a_results_folder_named_after_one_sequence_is_not_taken_for_it(tmp_path, sequences):
    (folder := tmp_path / "north").mkdir()
    (folder / "north.txt").write_text("1,1,11,21,30,80")
    (folder / "south.txt").write_text("1,1,11,21,30,80")
    assert [len(one) for one in read_detections(folder, load_dataset(sequences))] == [1, 0, 0] * 2


@pytest.mark.parametrize("text", ["", "\n", "[]", '{"annotations": []}'])
def test_an_empty_file_holds_no_detections(scores, text):
    assert scores(text, named("a.jpg")) == [[]]


def test_paths_match_by_their_ends(scores, caplog):
    dataset = named("/data/Test/pos/1.jpg", "/data/Test/neg/1.jpg", "/data/b.JPG", "/data/b.png")
    sources = ["Train/pos/1.jpg", "Test/pos/1.jpg", r"D:\copy\neg\1.png", "b.JPG"]
    text = "".join(line(source, score) for score, source in enumerate(sources))
    assert scores(text, dataset) == [[1], [2], [3], []]
    assert "left out 1 of its images as not in the data, such as Train/pos/1.jpg" in caplog.text


def test_coco_results_name_an_image_by_id_or_else_by_file(scores):
    text = coco({"image_id": 7}, {"image_id": "7", "score": 2}, {"image_id": "b", "score": 3})
    assert scores(text, named("0007.jpg", "b.jpg")) == [[2, 1], [3]]
    assert scores(text, named("a.jpg", "b.jpg", "7.jpg", ids=[7, 0, 1])) == [[2, 1], [3], []]


def test_only_the_person_category_is_read(scores, caplog):
    text, dataset = coco({"category_id": 1}, {"category_id": 3, "score": 3}), named("1.jpg")
    assert scores(text, replace(dataset, person_category_ids=frozenset([3]))) == [[3]]
    assert scores(text, replace(dataset, person_category_ids=frozenset([3])), 1) == [[1]]
    assert scores(text, replace(dataset, person_category_ids=frozenset([0]))) == [[]]
    assert "no result is a person" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1,11,21,30,80\n1,1,11,21,30", "results:2: .*expected frame"),
        ("1,1,11,,30,80,1", "results:1: .*expected a number"),
        ("1,1,11,21,30,80,nan", "expected a number"),
        pytest.param("x" * 200_000, "nor a row of MOT text", id="long line"),
        ("0,1,11,21,30,80", "frames count 1, 2, 3"),
        ("9,1,11,21,30,80", "has a frame 9"),
        ("1,1,11,21,-30,80", "negative size"),
        (coco({})[:-5], "Invalid JSON"),
        (coco({}, {"score": None}), r"\[1\]\.score"),
        (coco({"bbox": [1, 2, -3, 4]}), r"\[0\]\.bbox\[2\]"),
        (coco({"category_id": 1}, {"category_id": 2}), "categories 1, 2.*--category"),
        (coco({"image_id": 5}), "none of its images"),
        ('{"annotations": [{"image_id": 1, "bbox": [1, 2, 3, 4]}]}', "score: Field required"),
        (line("a/1.jpg") + line("a/1.jpg"), "results:2: .*earlier line"),
        (line("a/1.jpg") + line("b/1.jpg")[:30], "results:2: .*Invalid JSON"),
        (line("a/1.jpg", detections=[{"box": [9, 9, 1, 1], "score": 1}]), "near corner first"),
        (line("1.jpg"), "could be a/1.jpg or b/1.jpg"),
        (line("x/a/1.jpg") + line("y/a/1.jpg"), "both x/a/1.jpg and y/a/1.jpg"),
    ],
)
def test_a_fault_is_named_in_one_line(scores, text, message):
    with pytest.raises(DetectorError, match=message) as error:
        scores(text, named("a/1.jpg", "b/1.jpg"))
    assert "\n" not in str(error.value)
