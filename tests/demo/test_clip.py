import numpy as np
import pytest

from detector.core.boxes import heights, iou
from detector.demo import render_clip


def test_the_seed_alone_decides_the_clip():
    first, again, other = (render_clip(2, seed=seed)[1] for seed in (3, 3, 4))
    assert np.array_equal(first.image, again.image)
    assert np.array_equal(first.boxes, again.boxes)
    assert not np.array_equal(first.image, other.image)


def test_step_skips_frames_of_the_same_walk():
    assert np.array_equal(render_clip(3, step=2)[2].image, render_clip(5)[4].image)


@pytest.mark.parametrize("size", [(640, 480), (321, 241), (1280, 720)])
def test_boxes_fit_the_painted_figure(size):
    # Over a whole crossing the median of each pixel is the empty street.
    clip = render_clip(9, size=size, people=1, step=17)
    street = np.median([frame.image for frame in clip], axis=0)
    assert street.shape == (size[1], size[0], 3)
    frame = next(frame for frame in clip if frame.visibility.max(initial=0) > 0.99)
    rows, columns = np.nonzero(np.abs(frame.image - street).max(axis=2) > 25)
    x0, y0, x1, y1 = frame.boxes[0]
    slack = 0.05 * heights(frame.boxes)[0]
    assert [rows.min(), rows.max()] == pytest.approx([y0, y1], abs=slack)
    assert np.mean((x0 <= columns) & (columns < x1)) > 0.9


def test_a_track_number_follows_one_person_and_is_never_reused():
    clip = render_clip(80, size=(160, 120), step=3)
    tracks = {}
    for number, frame in enumerate(clip):
        for track, box in zip(frame.ids, frame.boxes, strict=True):
            tracks.setdefault(track, {})[number] = box
    assert len(tracks) > 4
    for seen in tracks.values():
        assert list(seen) == list(range(min(seen), max(seen) + 1))
        boxes = np.array(list(seen.values()))
        assert (np.diagonal(iou(boxes, boxes), 1) > 0.5).all()
    visibility = np.concatenate([frame.visibility for frame in clip])
    assert 0 <= visibility.min() < 0.5
    assert visibility.max() == 1
