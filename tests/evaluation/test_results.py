import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from detector.core.detections import Detections
from detector.core.errors import DetectorError
from detector.datasets import Dataset, Sample, load_dataset
from detector.demo import render_clip, write_mot
from detector.evaluation import read_detections, score

BOX = [10, 20, 40, 100]


def named(*paths, ids=None, **fields):
    pairs = zip(paths, ids or [None] * len(paths), strict=True)
    return Dataset("data", tuple(Sample(Path(p), image_id=id) for p, id in pairs), **fields)


def line(source, margin=1, **fields):
    people = [{"box": BOX, "score": margin}]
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


def test_mot17_results_are_found_under_any_of_a_sequences_three_names(tmp_path):
    for name in ("MOT17-02-DPM", "MOT17-04-DPM"):
        write_mot(render_clip(2, size=(160, 120)), tmp_path / "data" / name)
    dataset = load_dataset(tmp_path / "data")
    (tmp_path / "MOT17-02-FRCNN.txt").write_text("1,1,11,21,30,80")
    (tmp_path / "MOT17-04-SDP.txt").write_text("2,1,11,21,30,80")
    assert [len(one) for one in read_detections(tmp_path, dataset)] == [1, 0, 0, 1]
    assert [len(one) for one in read_detections(tmp_path / "MOT17-04-SDP.txt", dataset)][3] == 1
    (tmp_path / "MOT17-02-SDP.txt").touch()
    with pytest.raises(DetectorError, match="both for MOT17-02-DPM"):
        read_detections(tmp_path, dataset)


@pytest.mark.parametrize(
    ("frames", "expected"),
    [([21, 23], [1, 0, 1]), ([1, 2], [1, 1, 0]), (range(1, 23), [1, 1, 0])],
    ids=["by name", "by order", "a longer video"],
)
def test_frames_outside_mot_data(scores, frames, expected):
    text = "".join(f"{frame},-1,11,21,30,80,1\n" for frame in frames)
    assert [*map(len, scores(text, named("f21.jpg", "f22.jpg", "f23.jpg")))] == expected


def test_a_name_comes_before_a_frame_number_and_an_id(scores):
    dataset = named("0002.jpg", "0001.jpg", ids=[1, 2])
    images = [{"id": 1, "file_name": "0001.jpg"}]
    for text in (
        line("0001.jpg", frame=0, time=0),
        coco({"file_name": "0001.jpg"}),
        coco({"image_id": "0001"}),
        json.dumps({"images": images, "annotations": json.loads(coco({}))}),
    ):
        assert scores(text, dataset) == [[], [1]]
    stray = json.dumps({"images": images, "annotations": json.loads(coco({"image_id": 2}))})
    with pytest.raises(DetectorError, match="not among its images"):
        scores(stray, dataset)


def test_of_several_splits_only_the_evaluated_one_is_matched_and_scored(scores):
    people = np.array([BOX], float)
    roles = {"train/1.jpg": "training", "test/1.jpg": "evaluation"}
    root = Dataset(
        "data", tuple(Sample(Path(p), people, image_id=1, role=role) for p, role in roles.items())
    )
    assert scores(coco({}), root) == [[], [1]]
    with pytest.raises(DetectorError, match="none of its images"):
        scores(line("train/1.jpg"), root)
    hit = Detections(people, np.ones(1))
    for found in ([hit[:0], hit], [hit]):
        assert (score(found, root).images, score(found, root).recall) == (1, 1)


def test_results_of_other_files_with_the_same_names_are_remarked_on(tmp_path, sequences, caplog):
    (path := tmp_path / "a.jsonl").write_text(line(str(sequences / "north/img1/000001.jpg")))
    read_detections(path, load_dataset(sequences / "north"))
    assert "another file" not in caplog.text
    (other := tmp_path / "000001.jpg").write_text("another camera's")
    path.write_text(line(str(other)))
    read_detections(path, load_dataset(sequences / "north"))
    assert "another file" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "source,x0,y0,x1,y1,score\nb.jpg,10,20,40,100,1.234",
        "\ufeffFound people\r\n\r\nScore; Source ;X0;Y0;X1;Y1;\r\n"
        '1,234;"b.jpg";10,0;20;40;100;\r\n;;;\r\n',
        "source\ttime\tx0\ty0\tx1\ty1\tscore\tid\nb.jpg\t\t10\t20\t40\t100\t1,234\n",
    ],
)
def test_csv_as_people_save_it(scores, text):
    assert scores(text, named("a.jpg", "b.jpg")) == [[], [1.234]]


@pytest.mark.parametrize("text", ["", "\n", "[]", '{"annotations": []}'])
def test_an_empty_file_holds_no_detections(scores, text):
    assert scores(text, named("a.jpg")) == [[]]


def test_paths_match_by_their_ends(scores, caplog):
    dataset = named("/data/Test/pos/1.jpg", "/data/Test/neg/1.jpg", "/data/b.JPG", "/data/b.png")
    sources = ["Train/pos/1.jpg", "Test/pos/1.jpg", r"D:\copy\neg\1.png", "b.JPG"]
    text = "".join(line(source, n) for n, source in enumerate(sources))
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
    whole = {"annotations": json.loads(text), "categories": [{"id": "3", "name": "Person"}]}
    assert scores(json.dumps(whole), dataset) == [[3]]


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
        ("source,x0,y0,x1,y1\n", "results:1: has no column score"),
        ("source,x0,y0,x1,y1,score\n\na/1.jpg,1,2,3,,1", "results:3: y1: expected a number"),
        ("source,x0,y0,x1,y1,score\na/1.jpg,1,2,3,4,0,5", "more cells than the header"),
        ("source,x0,y0,x1,y1,score\nTotal,1,2,3,4,5", "'Total' is no source"),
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
