"""What a user's editor and type checker see."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import detector

ROOT = Path(__file__).resolve().parents[1]

PROGRAM = """
from typing import assert_type

import detector
from detector import Detections, Detector, Result, count, draw, evaluate, load_dataset, track


def tallest(found: Detections) -> float:
    return float((found.xyxy[:, 3] - found.xyxy[:, 1]).max())


model = Detector.load("fast")
with open("photo.jpg", "rb") as file:
    found = model.detect(file, probability=0.9)
image = detector.read_image(b"")
detector.write_image("marked.jpg", draw(image, found[:1]))
print(tallest(found), found.crops(image)[0].shape, found.to_table()["score"].mean())
for result in track("walk.mp4", model):
    assert_type(result, Result)
assert_type(count("walk.mp4", lines={"door": (300, 0, 300, 576)}).people, int)
assert_type(evaluate(model, load_dataset("data"), threads=1).recall, float)

# Strict checking reports an ignore that is not needed, so each of these must be an error.
model.detect("photo.jpg", min_height="tall")  # type: ignore[arg-type]
detector.Detecter  # type: ignore[attr-defined]
"""


def test_dir_lists_the_public_names_and_each_loads():
    assert {"Detector", "draw", "track", "Tracker"} < set(dir(detector)) == set(detector._HOMES)
    assert [getattr(detector, name).__name__ for name in dir(detector)] == dir(detector)


def test_a_typed_program_passes_strict_checks_against_the_wheel(tmp_path, monkeypatch):
    pytest.importorskip("mypy")
    backend = pytest.importorskip("hatchling.build")
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / backend.build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path / "installed")
    (work := tmp_path / "work").mkdir()
    (work / "program.py").write_text(PROGRAM)
    # mypy takes what is on this path as installed, and so asks for py.typed.
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    command = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    checked = subprocess.run(command, cwd=work, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
