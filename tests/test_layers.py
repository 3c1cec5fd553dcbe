"""Imports point one way, and detection loads nothing that only training needs."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import detector

LAYERS = [
    {"core"},
    {"features", "svm", "media", "metrics"},
    {"search", "datasets", "output"},
    {"model", "results"},
    {"following"},
    {"evaluation", "pipeline"},
    {"report", "counting", "opencv", "demo"},
    {"training"},
    {"cli"},
]
LEVELS = {package: level for level, layer in enumerate(LAYERS) for package in layer}
ROOT = Path(detector.__file__).parent
STREET = Path(__file__).parent / "model" / "format_1" / "street.png"


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            for name in names:
                top, package, *_ = [*name.split("."), "cli"]  # the top level gathers everything
                if top == "detector":
                    yield package


def test_imports_point_down_the_layers():
    upwards = [
        f"{path.relative_to(ROOT)} imports {other}"
        for path in ROOT.glob("*/**/*.py")
        for own in path.relative_to(ROOT).parts[:1]
        for other in imported_packages(path)
        if other != own and LEVELS[other] >= LEVELS[own]
    ]
    assert upwards == []


def test_detection_does_not_load_training_libraries():
    program = (
        "import sys, detector\n"
        f"assert len(detector.Detector.load().detect({str(STREET)!r}))\n"
        f"detector.Detector.load().detect(detector.read_image({str(STREET)!r}) // 8)\n"
        "print(*sys.modules)"
    )
    for _ in ("compiles", "starts from the cache"):
        loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numba" in loaded
    assert not {"cvxopt", "sklearn", "matplotlib", "cv2", "av", "scipy.linalg"} & set(loaded)


def test_a_public_class_name_has_one_meaning():
    nodes = (n for path in ROOT.rglob("*.py") for n in ast.parse(path.read_text("utf-8")).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
