from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import DetectorError, load_dataset
from detector.core.boxes import as_boxes
from detector.datasets import Dataset, Sample
from detector.datasets.split import split
from tests.datasets.writers import as_coco, as_csv, as_voc, as_yolo, names, picture

BOX = [10, 20, 40, 90]


def samples(prefix, occupied, **fields):
    return tuple(
        Sample(Path(f"{prefix}{n}"), as_boxes([BOX] * each), **fields)
        for n, each in enumerate(occupied)
    )


def test_images_with_and_without_people_each_give_their_share():
    dataset = Dataset("d", samples("a", [True] * 20 + [False] * 80))
    _, validation = split(dataset, 0.25, seed=0)
    assert (len(validation), sum(len(s.people) for s in validation.samples)) == (25, 5)
    assert (
        names(split(dataset, 0.25, 0)[1]) == names(validation) != names(split(dataset, 0.25, 1)[1])
    )


def test_a_small_video_beside_a_large_dataset_is_still_trained_on():
    video = samples("v", [True] * 10, sequence="v", source="own")
    _, validation = split(Dataset("d", samples("a", [True] * 500) + video), 0.2, seed=0)
    assert names(validation)[100:] == ["v8", "v9"]


@given(
    st.lists(st.lists(st.booleans(), min_size=1, max_size=20), min_size=1, max_size=6),
    st.floats(0, 0.99),
    st.integers(0, 99),
)
def test_the_parts_cover_the_dataset_and_cut_a_video_at_most_once(videos, fraction, seed):
    frames = [samples(f"{n}-", each, sequence=str(n)) for n, each in enumerate(videos)]
    dataset = Dataset("d", sum(frames, ()))
    training, validation = split(dataset, fraction, seed)
    assert sorted(names(training) + names(validation)) == sorted(names(dataset))
    for video in frames:
        assert sum(a != b for a, b in pairwise(s in validation.samples for s in video)) <= 1
    if fraction == 0:
        assert not len(validation)
    elif sum(map(sum, videos)) >= 2:
        assert all(any(len(s.people) for s in part.samples) for part in (training, validation))


@pytest.mark.parametrize("writer", [as_coco, as_voc, as_yolo, as_csv])
@pytest.mark.parametrize("pattern", ["frame{}.png", "clip_mp4-{}_jpg.rf.5e1f.png"])
def test_numbered_frames_are_held_out_as_a_block(writer, pattern, tmp_path):
    frames = {picture(tmp_path / pattern.format(n)): [BOX] for n in range(1, 13)}
    writer(tmp_path / "set", frames)
    _, validation = split(load_dataset(tmp_path / "set"), 0.25, seed=3)
    assert names(validation) == [pattern.format(n) for n in (10, 11, 12)]


def test_numbered_photographs_of_many_sizes_are_no_video(tmp_path):
    sizes = [(200, 100)] * 6 + [(100, 200), (150, 100)] * 3
    photographs = {picture(tmp_path / f"2007_{n}.png", size): [BOX] for n, size in enumerate(sizes)}
    as_voc(tmp_path / "set", photographs)
    assert not any(sample.sequence for sample in load_dataset(tmp_path / "set").samples)


def test_a_roots_test_split_is_in_neither_part():
    root = Dataset(
        "d", samples("a", [True] * 4, role="training") + samples("t", [True], role="evaluation")
    )
    assert sorted(n for part in split(root, 0.5, 0) for n in names(part)) == [
        "a0",
        "a1",
        "a2",
        "a3",
    ]


@pytest.mark.parametrize("fraction", [-0.1, 1, float("nan")])
def test_impossible_fractions_are_refused(fraction):
    with pytest.raises(DetectorError, match="fraction"):
        split(Dataset("d", samples("a", [True])), fraction, 0)
