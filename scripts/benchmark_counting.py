"""Count on the tracks and on the labels with the same code, and time the command."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import cyclopts
import numpy as np

from detector import Detections, track
from detector.counting import Counts, Scene
from detector.counting.tally import Tally
from detector.results import Result

ZONES = {
    "crossing": "300,180,620,180,620,330,300,330",
    "left road": "0,200,300,200,300,420,0,420",
    "right road": "560,130,768,130,768,420,560,420",
}
"""In PETS09's pixels."""


def main(data: Path, *, cache: Path | None = None, timings: int = 1) -> None:
    """Print the errors of line counts and zone figures, and the cost against `detect --track`.

    Parameters
    ----------
    data
        The folder of public data, with videos/PETS09-S2L1.mp4 and MOT/TUD-Campus.
    cache
        A folder in which to keep the tracks from one run to the next.
    timings
        How many times to run each command. The least CPU time counts.
    """
    pets, tud = data / "videos" / "PETS09-S2L1.mp4", data / "MOT" / "TUD-Campus"
    for name, video, labels, zones in (
        ("PETS09-S2L1", pets, pets.with_suffix(".gt.txt"), ZONES),
        ("TUD-Campus", tud / "img1", tud / "gt" / "gt.txt", {}),
    ):
        results = _tracks(video, cache and cache / f"{name}.jsonl")
        scene = Scene(_lines(results[0].width, results[0].height), zones)
        ours, rows = _count(results, scene), np.loadtxt(labels, delimiter=",")
        _compare(name, ours, _count(_labelled(results, rows), scene))
        if not rows[:, 6].all():
            flagged = _labelled(results, rows[rows[:, 6] > 0])
            _compare(f"{name}, without the rows flagged 0", ours, _count(flagged, scene))
    if timings:
        shapes = [f"--line={name}={points}" for name, points in _lines(768, 576).items()]
        shapes += [f"--zone={name}={points}" for name, points in ZONES.items()]
        commands = (["detect", pets, "--track"], ["count", pets, *shapes])
        detect, count = np.min([list(map(_cpu_seconds, commands)) for _ in range(timings)], axis=0)
        print(f"CPU: detect --track {detect:.2f} s, count {count:.2f} s, {count / detect:.2f}x")


def _lines(width: int, height: int) -> dict[str, str]:
    places = {f"{percent}%": width * percent / 100 for percent in range(20, 81, 10)}
    return {name: f"{x},0,{x},{height}" for name, x in places.items()}


def _tracks(video: Path, cache: Path | None) -> list[Result]:
    if cache and cache.exists():
        lines = cache.read_text().splitlines()
    else:
        lines = [result.to_json() for result in track(video)]
        if cache:
            cache.write_text("\n".join(lines))
    results = []
    for line in map(json.loads, lines):
        rows = [[person["id"], *person["box"]] for person in line.pop("detections")]
        results.append(Result(**line, detections=_people(np.reshape(rows, (-1, 5)))))
    return results


def _labelled(results: list[Result], rows: np.ndarray) -> list[Result]:
    """The same frames, with MOT's labels. Those count frames and pixels from 1."""
    people = np.column_stack([rows[:, 1], rows[:, 2:4] - 1, rows[:, 2:4] - 1 + rows[:, 4:6]])
    return [
        Result(**result.place(), detections=_people(people[rows[:, 0] == result.frame + 1]))
        for result in results
    ]


def _people(rows: np.ndarray) -> Detections:
    return Detections(rows[:, 1:], np.ones(len(rows)), ids=rows[:, 0].astype(int))


def _count(results: list[Result], scene: Scene) -> Counts:
    tally, counts = Tally("", scene, results[1].time), Counts("", scene)
    for result in results:
        counts.add(tally.update(result))
    counts.add(tally.finish())
    return counts


def _compare(name: str, ours: Counts, true: Counts) -> None:
    found, wanted = (np.array([[*w.values()] for w in c.lines.values()]) for c in (ours, true))
    wrong = abs(found - wanted).sum()
    print(f"{name}: {ours.people} people of {true.people}")
    print(f"  lines: {wrong} wrong of {wanted.sum()}, {wrong / wanted.sum():.1%}")
    print(f"    in {found[:, 0]} of {wanted[:, 0]}, out {found[:, 1]} of {wanted[:, 1]}")
    for zone, figures in ours.zones.items():
        pairs = {key: (value, true.zones[zone][key]) for key, value in figures.items()}
        cells = (f"{key} {a} of {b} ({a / b - 1:+.1%})" for key, (a, b) in pairs.items())
        print(f"  {zone}: {', '.join(cells)}")


def _cpu_seconds(arguments: list) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "detector", *arguments, "--threads", "1"]
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    cyclopts.run(main)
