"""The written video, in a real browser."""

import json
import os
import queue
import re
import shutil
import subprocess
from urllib.parse import unquote

import numpy as np
import pytest

from detector.media.encoding import VideoWriter
from detector.media.marks import Mark
from tests.media.clips import box_at, ffmpeg, picture, program
from tests.media.servers import Quiet, http_server

SIZE = (1281, 721)
PAGE = """<body><script>
const happens = (video, name) => new Promise((done, fail) => {
  video["on" + name] = done;
  video.onerror = () => fail(video.error.message);
});
async function play(name) {
  const video = Object.assign(document.createElement("video"), {src: name, muted: true});
  await happens(document.body.appendChild(video), "loadeddata");
  video.currentTime = 1.22;
  await happens(video, "seeked");
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
  canvas.drawImage(video, 0, 0);
  video.play();
  await happens(video, "ended");
  return {size: [video.videoWidth, video.videoHeight], sound: video.webkitAudioDecodedByteCount,
          end: video.currentTime,
          colour: [...canvas.getImageData(LEFT, 45, 1, 1).data.slice(0, 3)]};
}
Promise.all(["whole.mp4", "live.mp4", "killed.mp4"].map(name => play(name).catch(String)))
  .then(facts => fetch("report?" + JSON.stringify(facts), {method: "POST"}));
</script>"""


def site(folder, reports):
    class Site(Quiet):
        def do_GET(self):
            if not (path := folder / self.path[1:]).is_file():
                return self.send_error(404)
            content, wanted = path.read_bytes(), re.search(r"\d+", self.headers.get("Range", ""))
            start = int(wanted[0]) if wanted else 0
            self.send_response(206 if wanted else 200)
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
            self.send_header("Content-Length", str(len(content) - start))
            self.send_header("Content-Type", "video/mp4" if wanted else "text/html")
            self.end_headers()
            self.wfile.write(content[start:])

        def do_POST(self):
            reports.put(json.loads(unquote(self.path.partition("?")[2])))

    return Site


def test_chromium_seeks_and_plays_to_the_end_with_sound_and_true_colours(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=2", tmp_path / "sound.wav")
    whole = VideoWriter(tmp_path / "whole.mp4", SIZE, 25, sound_from=f"{tmp_path}/sound.wav")
    live = VideoWriter(tmp_path / "live.mp4", SIZE, 25, mark=Mark.LIVE)
    for step in range(50):
        for writer in (whole, live):
            writer.write(picture(step, SIZE), step / 25)
    shutil.copy(tmp_path / "live.mp4", tmp_path / "killed.mp4")
    whole.close()
    live.close()
    (tmp_path / "a.html").write_text(PAGE.replace("LEFT", str(box_at(30)[0] + 10)))
    command = [
        program("chromium"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *("--headless", "--disable-gpu", "--disable-dev-shm-usage"),
        *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
        *("--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"),
    ]
    with (
        http_server(site(tmp_path, reports := queue.Queue())) as host,
        subprocess.Popen([*command, f"http://{host}/a.html"], stderr=subprocess.DEVNULL) as browser,
    ):
        try:
            played = reports.get(timeout=90)
        finally:
            browser.terminate()
    assert all(isinstance(facts, dict) for facts in played), played
    assert [facts["end"] for facts in played] == pytest.approx([2, 2, 1.6], abs=0.1)
    assert played[0]["sound"] > 0
    for facts in played:
        assert facts["size"] == [1282, 722]
        np.testing.assert_allclose(facts["colour"], (230, 20, 20), atol=8)
