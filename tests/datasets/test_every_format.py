"""What must hold whichever format the labels are in."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from detector import Detections, DetectorError, load_dataset
from detector.evaluation import score
from detector.evaluation.summary import as_json
from tests.datasets.writers import (
    WRITERS,
    as_coco,
    as_cvat,
    as_labelme,
    as_voc,
    as_yolo,
    ignored,
    people,
    picture,
)

every_format = pytest.mark.parametrize("writer", WRITERS)
BOXES = [[[10, 20, 40, 90], [0, 0, 200, 100]], [], [[50, 5, 70, 60]]]


@pytest.fixture
def labelled(tmp_path):
    return {
        picture(tmp_path / "originals" / f"{n}.png"): b for n, b in zip("abc", BOXES, strict=True)
    }


def label_files(root):
    return sorted(p for p in root.rglob("*") if p.is_file() and not p.is_symlink())


@st.composite
def boxes_inside(draw):
    x0, y0 = draw(st.integers(0, 1917)), draw(st.integers(0, 1077))
    return [x0, y0, draw(st.integers(x0 + 2, 1919)), draw(st.integers(y0 + 2, 1079))]


@pytest.fixture(scope="module")
def large_picture(tmp_path_factory):
    return picture(tmp_path_factory.mktemp("large") / "a.png", (1919, 1079))


@every_format
@settings(max_examples=15)
@given(boxes=st.lists(boxes_inside(), min_size=1, max_size=5, unique_by=tuple))
def test_boxes_come_back_to_the_pixel(writer, tmp_path_factory, large_picture, boxes):
    root = tmp_path_factory.mktemp("boxes")
    writer(root, {large_picture: boxes})
    assert people(load_dataset(root)) == [boxes]


@every_format
def test_fudan_rewritten_has_the_same_boxes_and_figures(writer, public_data, tmp_path):
    fudan = load_dataset(public_data / "PennFudanPed")
    writer(tmp_path, {sample.path: sample.people.tolist() for sample in fudan.samples})
    rewritten = load_dataset(tmp_path)
    assert people(rewritten) == people(fudan)
    assert not rewritten.problems
    random = np.random.default_rng(0)
    guesses = [s.people + random.normal(0, 20, s.people.shape) for s in fudan.samples]
    guesses = [np.sort(boxes.reshape(-1, 2, 2), axis=1).reshape(-1, 4) for boxes in guesses]
    found = [Detections(boxes, random.random(len(boxes))) for boxes in guesses]
    figures = as_json(score(found, fudan))
    assert 0 < figures["recall"] < 1
    assert as_json(score(found, rewritten)) == figures
    assert writer.__name__ == "as_mot" or not any(s.sequence for s in rewritten.samples)


@every_format
def test_files_saved_on_windows_and_copied_by_a_mac(writer, labelled, tmp_path):
    writer(root := tmp_path / "set", labelled)
    for file in label_files(root):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
        file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7")
    for image in list(root.rglob("*.png")):
        image.rename(image.with_suffix(".PNG"))
    dataset = load_dataset(root)
    assert (people(dataset), dataset.problems) == (BOXES, ())


@every_format
def test_the_current_folder_loads_with_absolute_paths(writer, labelled, tmp_path, monkeypatch):
    writer(root := tmp_path / "set", labelled)
    monkeypatch.chdir(root)
    dataset = load_dataset(".")
    assert people(dataset) == BOXES
    assert all(sample.path.is_absolute() for sample in dataset.samples)


@pytest.mark.parametrize("writer", [each for each in WRITERS if each is not as_yolo])
def test_a_missing_image_stops_loading_and_names_the_labels(writer, labelled, tmp_path):
    writer(root := tmp_path / "set", labelled)
    max(root.rglob("*.png")).unlink()
    with pytest.raises(DetectorError, match=rf"^{re.escape(str(root))}.*image.* missing"):
        load_dataset(root)
    lenient = load_dataset(root, strict=False)
    assert (people(lenient), len(lenient.problems)) == (BOXES[:2], 1)


@every_format
def test_an_unreadable_image_stops_loading(writer, labelled, tmp_path):
    writer(root := tmp_path / "set", labelled)
    min(labelled).write_text("not a picture")
    with pytest.raises(DetectorError, match="png: not an image"):
        load_dataset(root)


@every_format
def test_utf_16_is_refused(writer, labelled, tmp_path):
    writer(root := tmp_path / "set", labelled)
    file = label_files(root)[0]
    file.write_bytes(file.read_text("latin-1").encode("utf-16"))
    with pytest.raises(DetectorError, match="save it as UTF-8"):
        load_dataset(file if file.parent == root else root)


@every_format
def test_bad_boxes_are_reported_and_loading_goes_on(writer, tmp_path, caplog):
    good, flat, outside, mostly_out = (
        [9, 9, 30, 80],
        [5, 5, 5, 50],
        [220, 5, 250, 50],
        [190, 5, 230, 90],
    )
    image = picture(tmp_path / "a.png")
    writer(tmp_path / "set", {image: [good, flat, outside, good, mostly_out]})
    dataset = load_dataset(tmp_path / "set")
    assert (people(dataset), ignored(dataset)) == ([[good]], [[mostly_out]])
    for problem, cause in zip(dataset.problems, ["no area", "outside", "repeats"], strict=True):
        assert cause in problem
    assert "and 2 more" in caplog.text


@every_format
@settings(max_examples=30)
@given(data=st.data())
def test_damaged_labels_load_or_give_one_line(writer, tmp_path_factory, large_picture, data):
    writer(root := tmp_path_factory.mktemp("damaged"), {large_picture: BOXES[0]})
    file = label_files(root)[0]
    text = file.read_bytes()
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(
        st.sampled_from([b"", b"nan", b"-", b"9e999", b'"', b"\n", b"\xff", b",", b"[]"])
    )
    file.write_bytes(text[:start] + junk + text[start + data.draw(st.integers(0, 9)) :])
    try:
        dataset = load_dataset(root)
    except DetectorError as error:
        assert str(root) in str(error) and "\n" not in str(error)
    else:
        assert all((s.people[:, 2:] > s.people[:, :2]).all() for s in dataset.samples)


@pytest.mark.parametrize("writer", [as_coco, as_voc, as_cvat, as_labelme])
def test_an_image_turned_since_labelling_is_left_out(writer, labelled, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = picture(tmp_path / "phone.jpg", exif=exif)
    writer(tmp_path / "set", labelled | {turned: [[1, 1, 20, 60]]})
    dataset = load_dataset(tmp_path / "set")
    assert people(dataset) == BOXES
    assert "200x100 but phone.jpg is 100x200, as after EXIF rotation" in dataset.problems[0]


@every_format
def test_a_root_keeps_training_and_test_apart(writer, tmp_path):
    # The same file name in each split, as is common.
    for split, box in {"Train": BOXES[0], "valid": [[1, 2, 30, 70]], "Test": BOXES[2]}.items():
        writer(tmp_path / "set" / split, {picture(tmp_path / split / "a.png"): box})
    root = load_dataset(tmp_path / "set")
    assert len(root) == 3
    for part, split, boxes in (root.for_training(), "Train", 0), (root.for_evaluation(), "Test", 2):
        assert people(part) == [BOXES[boxes]]
        assert part.samples[0].path.resolve().parent.name == split
    alone = load_dataset(tmp_path / "set" / "valid")
    assert len(alone.for_training()) == len(alone.for_evaluation()) == 1


@every_format
def test_neighbouring_folders_keep_their_own_images(writer, tmp_path):
    for folder in "day_train", "night_train":
        writer(tmp_path / "set" / folder, {picture(tmp_path / folder / "a.png"): BOXES[0]})
    found = [sample.path.resolve().parent.name for sample in load_dataset(tmp_path / "set").samples]
    assert found == ["day_train", "night_train"]
