from pathlib import Path

import pytest
from hypothesis import settings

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
