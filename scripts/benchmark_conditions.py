"""Fudan in bad light and with the legs cut off, beside YOLOX-Nano, with no options."""

from collections.abc import Callable
from pathlib import Path

import cyclopts
import numpy as np
from yolox import Yolox

from detector import Detections, Detector, load_dataset
from detector.core.boxes import heights, iou
from detector.evaluation import score
from detector.media.images import read_image

Find = Callable[[np.ndarray], Detections]

LIGHTS = {
    "plain": lambda image, _: image,
    "an eighth as bright": lambda image, _: image / 8,
    "a sixth, with noise of σ = 3": lambda image, random: random.normal(image / 6, 3),
    "hazy: a fifth, plus 160": lambda image, _: image / 5 + 160,
    "fading to a twelfth at the left": lambda image, _: (
        image * np.geomspace(1 / 12, 1, image.shape[1])[:, None]
    ),
}


def main(data: Path, *, yolox: Path) -> None:
    """Print a Markdown table, from the folder of public data."""
    fudan, network = load_dataset(data / "PennFudanPed"), Yolox(yolox)
    images = [read_image(sample.path) for sample in fudan.samples]
    detectors = {f"`{name}`": _ours(Detector.load(name)) for name in ("default", "fast")}
    detectors["YOLOX-Nano"] = lambda rgb: Detections(*network.detect(rgb[..., ::-1], 0.01)), 0.3

    def row(label: str, cells: list[str]) -> None:
        print("|", label, "|", " | ".join(cells), "|", flush=True)

    row("", list(detectors))
    row("---", ["---"] * len(detectors))
    for name, light in LIGHTS.items():
        random = np.random.default_rng(0)
        lit = [np.rint(light(image, random)).clip(0, 255).astype(np.uint8) for image in images]
        scored = [score(list(map(find, lit)), fudan) for find, _ in detectors.values()]
        row(f"Miss rate, {name}", [f"{each.log_average_miss_rate:.1%}" for each in scored])

    cuts, fits = [], []
    for find, threshold in detectors.values():
        cut_found, overlaps = [], []
        for sample, image in zip(fudan.samples, images, strict=True):
            overlaps += list(_best(sample.people, find(image), threshold))
            box = sample.people[[heights(sample.people).argmax()]]
            box[0, 3] = round(box[0, 1] + 0.65 * heights(box)[0])
            cut_found.append(_best(box, find(image[: int(box[0, 3])]), threshold)[0] >= 0.5)
        cuts.append(f"{np.mean(cut_found):.0%}")
        fits.append(f"{np.mean([overlap for overlap in overlaps if overlap > 0.4]):.2f}")
    row("The tallest person found, when the picture ends 65% of the way down them", cuts)
    row("Mean IoU of the people found at over 0.4", fits)


def _ours(model: Detector) -> tuple[Find, float]:
    return lambda image: model.detect(image, -np.inf, threads=1), model.threshold


def _best(people: np.ndarray, found: Detections, threshold: float) -> np.ndarray:
    return iou(people, found.xyxy[found.scores >= threshold]).max(axis=1, initial=0)


if __name__ == "__main__":
    cyclopts.run(main)
