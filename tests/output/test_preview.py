import os
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from PIL import ImageGrab

from detector.core.errors import DetectorError
from detector.pipeline import Job, Search, run
from tests.media.clips import RedFinder, program, red_box, write_clip

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11")


@pytest.fixture
def display(monkeypatch):
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


def test_the_window_shows_the_video_until_q(tmp_path, display):
    events = run(Search(RedFinder()), [write_clip(tmp_path / "a.mp4", 500)], Job(show=True))
    # On a busy machine the window may take some frames to be painted.
    screens = (ImageGrab.grab(xdisplay=os.environ["DISPLAY"]) for _ in islice(events, 10, None))
    x0, y0, x1, y1 = next(
        box for screen in screens if (box := red_box(np.asarray(screen))) is not None
    )
    np.testing.assert_allclose([x1 - x0, y1 - y0], [17, 47], atol=3)
    subprocess.run([program("xdotool"), "mousemove", str(x0), str(y0), "key", "q"], check=True)
    assert 10 <= list(events)[-1].frames < 500


def test_no_display_is_one_line(tmp_path, monkeypatch, capfd):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(DetectorError, match="no display"):
        list(run(Search(RedFinder()), [write_clip(tmp_path / "a.mp4")], Job(show=True)))
    assert not capfd.readouterr().err
