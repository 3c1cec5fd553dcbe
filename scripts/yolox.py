"""The peer: YOLOX-Nano on onnxruntime and one thread. Run on a video, it tracks with ByteTrack.

Needs `pip install onnxruntime`, and its makers' yolox_nano.onnx.
"""

import itertools
import json
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

SIDE = 416
_STRIDES = (8, 16, 32)
_MAX_IOU = 0.45
_FAINTEST, _CONFIDENT = 0.1, 0.6


class Yolox:
    def __init__(self, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        cv2.setNumThreads(1)
        self._session = onnxruntime.InferenceSession(weights, options)
        self._input = self._session.get_inputs()[0].name
        sides = [SIDE // stride for stride in _STRIDES]
        self._cells = np.vstack([np.indices((n, n))[::-1].reshape(2, -1).T for n in sides])
        self._strides = np.repeat(_STRIDES, np.square(sides))[:, None]

    def detect(self, bgr: np.ndarray, lowest: float = _FAINTEST) -> tuple[np.ndarray, np.ndarray]:
        """The boxes and probabilities of people, best first."""
        scale = SIDE / max(bgr.shape[:2])
        small = cv2.resize(bgr, (int(bgr.shape[1] * scale), int(bgr.shape[0] * scale)))
        square = np.full((1, 3, SIDE, SIDE), 114, np.float32)
        square[0, :, : small.shape[0], : small.shape[1]] = small.transpose(2, 0, 1)
        rows = self._session.run(None, {self._input: square})[0][0]
        scores = rows[:, 4] * rows[:, 5]
        found = scores >= lowest
        sizes = np.exp(rows[found, 2:4]) * self._strides[found] / scale
        corners = (rows[found, :2] + self._cells[found]) * self._strides[found] / scale - sizes / 2
        kept = list(cv2.dnn.NMSBoxes(np.hstack([corners, sizes]), scores[found], 0, _MAX_IOU))
        return np.hstack([corners, corners + sizes])[kept], scores[found][kept]


def main(weights: Path, video: Path) -> None:
    """Print a line of JSON for each frame, as `detector detect --track --json` does."""
    from supervision import Detections
    from trackers import ByteTrackTracker

    network = Yolox(weights)
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    rate = capture.get(cv2.CAP_PROP_FPS)
    tracker = ByteTrackTracker(
        frame_rate=rate, track_activation_threshold=_CONFIDENT, high_conf_det_threshold=_CONFIDENT
    )
    for frame in itertools.count():
        if (image := capture.read()[1]) is None:
            break
        boxes, scores = network.detect(image)
        found = tracker.update(Detections(boxes, confidence=scores))
        people = [
            {"box": box.tolist(), "score": float(score), "id": int(id) + 1}
            for box, _, score, _, id, _ in found
            if id >= 0
        ]
        place = {"source": str(video), "frame": frame, "time": frame / rate}
        print(json.dumps(place | {"detections": people}))


if __name__ == "__main__":
    import cyclopts

    cyclopts.run(main)
