from pathlib import Path

import pytest
from hypothesis import settings

from detector.search.stage import Stage

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public datasets that data/README.md describes."""
    root = Path(__file__).resolve().parents[1]
    for folder in (root / "data", root.parent / "shared" / "data"):
        if (folder / "INRIAPerson").is_dir():
            return folder
    pytest.skip("the public datasets are absent: see data/README.md")


@pytest.fixture
def scanned(monkeypatch):
    """The windows of each tile that is scanned."""
    windows, scan = [], Stage.scan

    def counting(stage, picture, floor, tile):
        windows.append(tile.rows * tile.columns)
        return scan(stage, picture, floor, tile)

    monkeypatch.setattr(Stage, "scan", counting)
    return windows
