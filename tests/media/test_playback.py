"""The written video, in a real browser."""

import json
import queue
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler
from urllib.parse import unquote

import numpy as np

from detector.media.encoding import VideoWriter
from tests.media.clips import box_at, ffmpeg, picture, program
from tests.media.servers import http_server

PAGE = """<video src="a.mp4" autoplay muted></video><script>
const video = document.querySelector("video");
const tell = facts => fetch("report?" + JSON.stringify(facts), {method: "POST"});
video.onerror = () => tell({error: video.error.message});
video.onended = () => {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
  canvas.drawImage(video, 0, 0);
  tell({size: [video.videoWidth, video.videoHeight], sound: video.webkitAudioDecodedByteCount,
        colour: [...canvas.getImageData(LEFT, 45, 1, 1).data.slice(0, 3)]});
};
</script>"""


def test_chromium_plays_it_to_the_end_with_sound_and_true_colours(tmp_path):
    reports = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            reports.put(json.loads(unquote(self.path.partition("?")[2])))

    ffmpeg("-f", "lavfi", "-i", "sine=d=0.5", tmp_path / "sound.wav")
    writer = VideoWriter(tmp_path / "a.mp4", (1281, 721), 25, sound_from=f"{tmp_path}/sound.wav")
    for step in range(12):
        writer.write(picture(step, (1281, 721)), step / 25)
    writer.close()
    (tmp_path / "index.html").write_text(PAGE.replace("LEFT", str(box_at(11)[0] + 10)))
    command = [
        program("chromium"),
        *("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
        *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
        *("--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"),
    ]
    with (
        http_server(partial(Handler, directory=tmp_path)) as host,
        subprocess.Popen([*command, f"http://{host}/"], stderr=subprocess.DEVNULL) as browser,
    ):
        try:
            report = reports.get(timeout=90)
        finally:
            browser.terminate()
    assert report.get("size") == [1282, 722], report
    assert report["sound"] > 0
    np.testing.assert_allclose(report["colour"], (230, 20, 20), atol=8)
