import os
from pathlib import Path

import numpy as np
import pytest

from detector import Detections, load_dataset
from detector.cli import main
from detector.core.boxes import as_boxes, iou, with_aspect
from detector.datasets.formats import cvat
from detector.demo import render_clip
from detector.media.encoding import VideoWriter
from detector.media.images import read_image, write_image
from detector.results import Result
from detector.training.drafting import most_varied
from tests.following.scenes import film, save


def test_drafts_fit_their_frames_load_as_a_dataset_and_are_never_replaced(tmp_path):
    clip, folder = render_clip(30, size=(400, 300), people=2, step=2), tmp_path / "drafts"
    video = VideoWriter(tmp_path / "a&b.mp4", (400, 300), 12.5)
    for number, frame in enumerate(clip):
        video.write(frame.image, number / 12.5)
    video.close()
    command = ["label", str(tmp_path / "a&b.mp4"), "-o", str(folder), "--frames", "4"]
    main(command)

    dataset = load_dataset(folder)
    assert len(dataset) == 4 and not dataset.problems
    overlaps = []
    for sample in dataset.samples:
        errors = [np.abs(read_image(sample.path) - one.image.astype(int)).mean() for one in clip]
        assert sample.path.name == f"frame_{np.argmin(errors):06d}.jpg"
        truth = with_aspect(clip[np.argmin(errors)].boxes)
        overlaps += list(iou(with_aspect(sample.people), truth).max(axis=1))
    assert len(overlaps) >= 4 and np.median(overlaps) > 0.6
    labels = (folder / "annotations.xml").read_text()
    assert "Model-labelled" in labels and labels.count('source="auto"') >= len(overlaps)

    with pytest.raises(SystemExit):
        main(command)
    assert (folder / "annotations.xml").read_text() == labels
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a&b.mp4", "drafts"]


def test_a_hidden_person_is_drafted_as_an_ignore_region(tmp_path):
    write_image(tmp_path / "a.jpg", np.zeros((200, 200), np.uint8))
    boxes = as_boxes([[0, 0, 40, 100], [50, 0, 90, 100]])
    found = Detections(boxes, np.ones(2), hidden=np.array([False, True]))
    cvat.write_drafts(
        tmp_path / "annotations.xml", {"a.jpg": ((200, 200), found)}, "person", "\x01"
    )
    [sample] = load_dataset(tmp_path).samples
    assert [*sample.people.tolist(), *sample.ignored.tolist()] == boxes.tolist()


def test_a_brief_event_is_chosen_over_a_long_stillness():
    def result(frame):
        boxes = as_boxes([300, 0, 340, 100] if frame == 37 else [0, 0, 40, 100])
        return Result("", frame, frame, 400, 300, Detections(boxes, np.ones(1)))

    assert [one.frame for one in most_varied([*map(result, range(100))], 3)] == [0, 37, 99]


@pytest.mark.parametrize(
    ("video", "folder", "message"),
    [
        ("typo.mp4", "drafts", "typo.mp4: no such file"),
        ("photo.jpg", "drafts", "photo.jpg: labelling needs one video file"),
        (".", "drafts", ".: labelling needs one video file"),
        ("walk.mp4", "new/drafts", "new/drafts: the folder new does not exist"),
    ],
)
def test_a_refusal_names_what_was_typed(tmp_path, monkeypatch, capsys, video, folder, message):
    monkeypatch.chdir(tmp_path)
    Path("walk.mp4").write_text("never opened")
    write_image("photo.jpg", np.zeros((200, 200), np.uint8))
    with pytest.raises(SystemExit):
        main(["label", video, "-o", folder])
    assert capsys.readouterr().err == f"error: {message}\n"
    assert not Path(folder).exists()


def test_an_empty_folder_is_filled_though_its_parent_is_read_only(tmp_path, monkeypatch):
    video, folder = save(film([], 0.5), tmp_path / "walk.mp4"), tmp_path / "volume"
    folder.mkdir()
    before, access = tmp_path.stat().st_mtime_ns, os.access
    monkeypatch.setattr(os, "access", lambda at, mode: at != tmp_path and access(at, mode))
    main(["label", str(video), "-o", str(folder), "--threads", "1"])
    assert sorted(path.name for path in folder.iterdir()) == ["annotations.xml", "images"]
    assert tmp_path.stat().st_mtime_ns == before
