"""`track`, `detect --track` and `evaluate --track`."""

import json
from pathlib import Path

import motmetrics
import numpy as np
import pytest
from trackers.eval import evaluate_mot_sequence

from detector import DetectorError, evaluate, load_dataset, read_video, track
from detector.cli import main
from detector.core.boxes import iou
from detector.demo import render_clip, write_mot
from detector.media.images import write_image
from tests.following.scenes import MODEL, Walker, film, save


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    frames = film([Walker({0: 40, 5: 360})], 5, pillar=(150, 250))
    return save(frames, tmp_path_factory.mktemp("video") / "walk.mp4")


@pytest.fixture(scope="module")
def sequence(tmp_path_factory):
    clip = render_clip(20, seed=2, size=(400, 300), step=3)
    folder = write_mot(clip, tmp_path_factory.mktemp("data") / "street")
    (folder / "seqinfo.ini").write_text("[Sequence]\nframeRate=8\n")
    return folder


def printed(capsys, *arguments):
    main([*map(str, arguments), "--json"])
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_the_command_and_the_function_agree(video, capsys):
    lines = printed(capsys, "detect", video, "--track", "-o", "marked.mp4")
    assert lines == [json.loads(result.to_json()) for result in track(video)]
    assert [line["frame"] for line in lines] == list(range(40))
    assert {person["id"] for line in lines for person in line["detections"]} == {1}
    assert lines[20]["detections"][0]["hidden"] is True
    assert "hidden" not in lines[4]["detections"][0]
    marked, plain = (list(read_video(path))[4].image.astype(int) for path in ("marked.mp4", video))
    assert np.median(abs(marked - plain)) < 5 and abs(marked - plain).max() > 100


def test_a_stride_gives_its_frames_alone(video):
    results = list(track(video, "fast", stride=4))
    assert [result.frame for result in results] == list(range(0, 40, 4))
    assert results[0].detections.ids == results[-1].detections.ids == [1]


def test_a_rate_comes_from_fps_or_else_from_seqinfo(sequence, video):
    assert list(track(sequence / "img1"))[4].time == 0.5
    assert list(track(sequence / "img1", fps=2))[4].time == list(track(video, fps=2))[4].time == 2
    with pytest.raises(DetectorError, match="fps must be above 0"):
        next(track(video, fps=0))


def test_a_fault_is_raised_after_the_frames_that_could_be_read():
    Path("frames").mkdir()
    for frame in film([], 0.5):
        write_image(f"frames/{frame.index}.png", frame.image)
    Path("frames/1.png").write_text("no picture")
    results = []
    with pytest.raises(DetectorError, match=r"1\.png"):
        results.extend(result.frame for result in track("frames"))
    assert results == [0, 2, 3]


def test_a_model_and_its_saved_tracks_score_as_in_trackeval(sequence, capsys):
    printed(capsys, "detect", sequence / "img1", "--track", "--results", "tracks.txt")
    (direct,) = printed(capsys, "evaluate", sequence, "--track")
    (saved,) = printed(capsys, "evaluate", sequence, "--detections", "tracks.txt")
    metrics = ["CLEAR", "HOTA", "Identity"]
    theirs = evaluate_mot_sequence(sequence / "gt" / "gt.txt", "tracks.txt", metrics)
    for ours in (direct, saved):
        assert ours["mota"] == pytest.approx(theirs.CLEAR.MOTA) and ours["mota"] > 0.5
        assert ours["idf1"] == pytest.approx(theirs.Identity.IDF1)
        assert ours["hota"] == pytest.approx(theirs.HOTA.HOTA, abs=2e-3)
    assert saved["people_counted"] == np.loadtxt("tracks.txt", delimiter=",")[:, 1].max()


def test_track_figures_worked_by_hand(capsys):
    """One person in four frames: one miss and one switch. A box on a dummy costs nothing."""
    folder = write_mot(render_clip(4, size=(64, 48), people=0), "tiny")
    rows = [f"{frame},7,5,5,10,30,1,1,0.1\n{frame},8,40,5,10,30,0,7,1\n" for frame in range(1, 5)]
    (folder / "gt" / "gt.txt").write_text("".join(rows).replace("0.1", "1", 1))
    Path("a.txt").write_text("1,1,5,5,10,30,1\n2,1,5,5,10,30,1\n4,2,5,5,10,30,1\n4,3,40,5,10,30,1")
    (figures,) = printed(capsys, "evaluate", folder, "--detections", "a.txt", "--track")
    assert (figures["mota"], figures["idf1"]) == pytest.approx((1 - 2 / 4, 2 * 2 / (4 + 3)))
    assert (figures["id_switches"], figures["people_counted"]) == (1, 3)
    main(["evaluate", str(folder), "--detections", "a.txt"])
    assert "3 of 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "cause"), [("1,-1,5,5,9,30,1", "no track ids"), ("1,1,5,5,9,30,1\n" * 2, "one id")]
)
def test_results_that_are_not_tracks_are_named(sequence, capsys, rows, cause):
    Path("a.txt").write_text(rows)
    with pytest.raises(SystemExit):
        main(["evaluate", str(sequence), "--detections", "a.txt", "--track"])
    assert cause in capsys.readouterr().err


def test_tud_campus_by_motmetrics(public_data):
    data = load_dataset(public_data / "MOT" / "TUD-Campus")
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for sample, result in zip(data.samples, track(data.samples[0].path.parent), strict=True):
        overlaps = iou(np.vstack([sample.people, sample.ignored]), result.detections.xyxy)
        distances = np.where(overlaps >= 0.5, 1 - overlaps, np.nan)
        accumulator.update([*sample.ids, *sample.ignored_ids], result.detections.ids, distances)
    theirs = motmetrics.metrics.create().compute(accumulator, metrics=["mota", "idf1"])
    ours = evaluate(MODEL, data, track=True).tracks
    assert (ours.mota, ours.idf1) == pytest.approx((theirs.mota[0], theirs.idf1[0]), abs=0.01)
    assert ours.mota > 0.75 and ours.idf1 > 0.8
