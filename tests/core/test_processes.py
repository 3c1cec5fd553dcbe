"""Work on other processes, when either side dies."""

import os
import subprocess
import sys

import pytest

from detector import DetectorError
from detector.core.parallel import each

PROGRAM = """
import os, time
from detector.core.parallel import each

def work(_):
    os.write(1, b"begun")
    time.sleep(20)
    os.write(1, b"outlived")

list(each(work, "ab", workers=2, processes=True))
"""


def test_a_worker_that_dies_gets_one_line():
    with pytest.raises(DetectorError, match="worker process was killed"):
        list(each(os._exit, [1, 1], workers=2, processes=True))


@pytest.mark.skipif(sys.platform == "win32", reason="a process keeps its dead parent's id")
def test_workers_end_with_a_killed_program():
    command = [sys.executable, "-c", PROGRAM]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as program:
        assert program.stdout.read(10) == b"begunbegun"
        program.kill()
        assert program.stdout.read() == b""
