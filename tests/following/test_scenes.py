"""The bundled model on rendered clips, where every path is known."""

import weakref
from itertools import chain

import numpy as np
import pytest

from detector import Detector
from detector.following import follow
from detector.media.frames import Frame
from tests.following.scenes import MODEL, Walker, everyone, film, followed, ids_of

RIGHT = Walker({0: 40, 5: 360})
LEFT = Walker({0: 360, 5: 40}, ground=215, height=112, outfit=1)


def altered(frames, change):
    return (Frame(change(f.image, f.time).astype(np.uint8), f.index, f.time) for f in frames)


@pytest.mark.parametrize("rate", [1, 3, 8, 25])
def test_two_people_keep_their_ids_as_they_cross(rate):
    people = followed(film([RIGHT, LEFT], 5, rate))
    assert len(people) == 5 * rate and everyone(people) == {1, 2}
    assert len(ids_of(RIGHT, people, 0, 5)) == len(ids_of(LEFT, people, 0, 5)) == 1
    assert ids_of(RIGHT, people, 0, 5) | ids_of(LEFT, people, 0, 5) == {1, 2}


@pytest.mark.parametrize("name", ["fast", "classic"])
def test_the_other_models_follow_too(name):
    people = followed(film([RIGHT], 5), Detector.load(name))
    assert ids_of(RIGHT, people, 0.5, 4) == {1}


def test_someone_behind_a_pillar_gets_hidden_boxes_and_their_id_back():
    people = followed(film([RIGHT], 5, pillar=(150, 250)))
    assert ids_of(RIGHT, people, 0, 5) == everyone(people) == {1}
    assert [people[time].hidden[0] for time in (0.5, 2.5, 4.5)] == [False, True, False]


def test_a_live_source_waits_under_a_second_and_gives_the_id_back_too():
    newest = []
    frames = (newest.append(frame.time) or frame for frame in film([RIGHT], 5, pillar=(150, 250)))
    people = {}
    for frame, found in follow(MODEL, frames, live=True):
        people[frame.time] = found
        assert newest[-1] - frame.time <= 0.5
    assert ids_of(RIGHT, people, 0, 1) == ids_of(RIGHT, people, 4, 5) == {1}


def test_a_newcomer_of_an_unusual_size_is_found_within_a_second():
    usual = [Walker({n: -20, n + 6: 420}, 170, 70, outfit=n % 2) for n in (0, 3)]
    giant = Walker({8: 150, 10: 300}, ground=232, height=215, outfit=2)
    people = followed(film([*usual, giant], 10))
    assert ids_of(giant, people, 8.75, 9.25) == {3}


def test_someone_who_stands_still_for_a_minute_keeps_their_box_and_id():
    waiting = Walker({0: 40, 2: 200, 62: 200, 64: 360})
    people = followed(film([waiting], 64))
    assert ids_of(waiting, people, 0, 64) == everyone(people) == {1}
    assert not people[30].hidden.any()


def test_a_poster_is_nobody_though_the_light_changes_and_people_pass_it():
    poster = Walker({0: 200, 99: 200}, ground=190, height=95, outfit=2)
    passing = [Walker({3: 40, 8: 360}), Walker({14: 360, 19: 40}, outfit=1)]
    frames = film([poster, *passing], 24)
    assert len(MODEL.detect(next(film([poster], 1)).image)) == 1
    people = followed(altered(frames, lambda image, t: image * (0.7 if t > 11 else 1 - t / 100)))
    assert everyone(people) == {1, 2} and not len(people[10]) and not len(people[22])


def test_after_a_cut_people_are_new_and_found_at_once():
    after = Walker({2: 168, 4: 296})  # just where the first would be, and dressed alike
    people = followed(chain(film([RIGHT], 2), film([after], 4, street=4, start=2)))
    assert ids_of(RIGHT, people, 0, 1.8) == {1} and ids_of(after, people, 2, 4) == {2}


def test_a_new_size_is_a_cut():
    people = followed(chain(film([RIGHT], 2), film([RIGHT], 4, size=(480, 240), start=2)))
    assert ids_of(RIGHT, people, 0, 1.8) == {1} and ids_of(RIGHT, people, 2, 4) == {2}


def test_a_pan_keeps_the_ids_and_finds_whom_it_brings_into_view():
    def pan(time):
        return int(np.interp(time, [1.5, 3], [0, 250]))

    stays, beyond = Walker({0: 270, 5: 380}), Walker({0: 620, 5: 480}, outfit=1)
    wide = film([stays, beyond], 5, size=(650, 240))
    people = followed(altered(wide, lambda image, time: image[:, pan(time) : pan(time) + 400]))

    def shift(time):
        return np.array([pan(time), 0] * 2)

    assert ids_of(stays, people, 0, 5, shift) == {1}
    assert ids_of(beyond, people, 3.25, 5, shift) == {2} and everyone(people) == {1, 2}


def test_the_lights_coming_on_show_who_is_there():
    people = followed(altered(film([RIGHT], 5), lambda image, time: image * (time >= 2)))
    assert ids_of(RIGHT, people, 2.75, 5) == {1}


def test_an_empty_scene_is_hardly_searched_and_counts_nobody(scanned):
    MODEL.detect(next(film([], 1)).image)
    whole = sum(scanned)
    noises = np.random.default_rng(0).normal(0, 4, (7, 240, 400, 1)).astype(np.float32)

    def noisy(image, time):
        return (image * np.float32(0.8 + time / 400) + noises[round(time * 8) % 7]).clip(0, 255)

    assert not everyone(followed(altered(film([], 60), noisy)))
    assert sum(scanned) < 0.03 * 480 * whole


def test_known_people_are_not_scanned_for(scanned):
    frames = list(film([RIGHT], 5))
    MODEL.detect(frames[0].image)
    whole = sum(scanned)
    followed(frames)
    assert sum(scanned) < 4 * whole


def test_threads_change_nothing():
    frames = list(film([RIGHT, LEFT], 2, size=(1200, 240)))
    for one, many in zip(*(followed(frames, threads=n).values() for n in (1, 3)), strict=True):
        np.testing.assert_array_equal(one.xyxy, many.xyxy)


@pytest.mark.parametrize(("keep_pixels", "most"), [(False, 3), (True, 45)])
def test_only_the_delay_holds_frames(keep_pixels, most):
    held = weakref.WeakValueDictionary()
    frames = altered(film([], 20), lambda image, _: image)
    watched = (held.update({frame.index: frame.image}) or frame for frame in frames)
    assert max(len(held) for _ in follow(MODEL, watched, keep_pixels=keep_pixels)) <= most
