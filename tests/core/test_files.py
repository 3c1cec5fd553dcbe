import os

import pytest

from detector.core.files import Seal, atomic


@pytest.fixture(params=["fine times", "FAT", "times that cannot be set"])
def disk(request, monkeypatch):
    """How many files it takes to hold a sealed one."""
    usual = os.utime

    def coarsely(path, times=None, ns=(0, 0)):
        usual(path, ns=tuple(time - time % (2 * 10**9) for time in ns))

    def refuse(path, times=None, ns=None):
        raise PermissionError

    ways = {"FAT": coarsely, "times that cannot be set": refuse}
    monkeypatch.setattr(os, "utime", ways.get(request.param, usual))
    return 2 if request.param in ways else 1


def sealed(path, text):
    with atomic(path, Seal.REPORT) as draft:
        draft.write_text(text)
    return path


def test_a_seal_holds_on_any_disk_until_the_file_changes(tmp_path, disk):
    for text in ("first", "second"):
        page = sealed(tmp_path / "a.html", text)
        assert [seal for seal in Seal if seal.is_on(page)] == [Seal.REPORT]
    assert len(list(tmp_path.iterdir())) == disk
    page.write_text("the user's")
    assert not Seal.REPORT.is_on(page)


def test_a_later_edit_of_the_same_size_breaks_the_seal(tmp_path, disk, monkeypatch):
    page = sealed(tmp_path / "a.html", "ours")
    later = page.stat().st_mtime // 2 * 2 + 2
    monkeypatch.undo()
    page.write_text("mine")
    os.utime(page, (later, later))
    assert not Seal.REPORT.is_on(page)
