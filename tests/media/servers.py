"""Real servers on the loopback interface."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import pytest

from detector.media.images import write_image
from tests.media.clips import picture


@contextmanager
def http_server(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


def file_handler(content, asked, *, framing="length", pieces=1, pause=0):
    """Sends a file with its length, in chunks, or until it hangs up, and cannot go back in it."""

    class File(Quiet):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Connection", "close")
            if framing == "length":
                self.send_header("Content-Length", str(len(content)))
            if framing == "chunks":
                self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            size = -(-len(content) // pieces)
            with suppress(ConnectionError):
                for start in range(0, len(content) + size, size):
                    time.sleep(pause if 0 < start < len(content) else 0)
                    piece = content[start : start + size]
                    chunk = b"%x\r\n%b\r\n" % (len(piece), piece)
                    self.wfile.write(chunk if framing == "chunks" else piece)

    return File


def webcam_handler(sent, per_connection=10_000, total=10_000):
    """Motion JPEG at 50 frames a second, as IP cameras send. `sent` collects the sending times."""

    class Webcam(Quiet):
        def do_GET(self):
            if len(sent) >= total:
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(ConnectionError):
                for _ in range(per_connection):
                    jpeg = cv2.imencode(".jpg", picture(len(sent))[..., ::-1])[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    sent.append(time.monotonic())
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg + b"\r\n")
                    time.sleep(0.02)

    return Webcam


@contextmanager
def rtsp_server(folder, port=0):
    """Serves /walk to the user ann with the password sesame, and gives its port."""
    write_image(folder / "still.png", picture())
    python, script = Path("/usr/bin/python3"), Path(__file__).with_name("rtsp_server.py")
    if not python.exists():
        pytest.skip("GStreamer's RTSP server needs the system's Python")
    command = [python, script, folder / "still.png", str(port), "ann", "sesame"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield int(server.stdout.readline() or pytest.skip("GStreamer's RTSP server is absent"))
        finally:
            server.kill()
