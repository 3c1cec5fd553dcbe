"""A dataset at a glance."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from detector.core.boxes import as_boxes, heights
from detector.datasets.dataset import Dataset, Sample

_ROLES = {
    "any": "",
    "training": ", used for training",
    "evaluation": ", used for evaluation",
    "spare": ", used only when given by itself",
}
_HEIGHT_EDGES = (0, 32, 48, 64, 96, 128, 192, 256, 384, np.inf)
_BAR_WIDTH = 30


def describe(dataset: Dataset) -> str:
    """Counts, person heights and every problem found, as lines of text."""
    sources = defaultdict(list)
    for sample in dataset.samples:
        sources[sample.source or dataset.name, sample.role].append(sample)
    text = [f"Format: {', '.join(dataset.formats)}"] if dataset.formats else []
    if dataset.other_classes:
        others = Counter(dataset.other_classes).most_common()
        text.append("Left as background: " + ", ".join(f"{name} ({n:,})" for name, n in others))
    for (source, role), samples in sources.items():
        text += ["", source + _ROLES[role], *_counts(samples), *_heights(samples)]
    text += ["", f"Problems: {len(dataset.problems) or 'none'}"]
    text += [f"  {problem}" for problem in dataset.problems]
    return "\n".join(text).strip()


def _counts(samples: Sequence[Sample]) -> Iterator[str]:
    always = {"images": len(samples), "people": sum(len(s.people) for s in samples)}
    if_any = {
        "ignore regions": sum(len(s.ignored) for s in samples),
        "images without people": sum(not len(s.people) for s in samples),
        "images safe to mine": sum(s.exhaustive for s in samples),
        "images not evaluated": sum(not s.counted for s in samples),
        "frame sequences": len({s.sequence for s in samples} - {None}),
    }
    for name, count in (always | if_any).items():
        if count or name in always:
            yield f"  {name:<22}{count:>9,}"


def _heights(samples: Sequence[Sample]) -> Iterator[str]:
    tall = heights(as_boxes(np.concatenate([sample.people for sample in samples])))
    if not len(tall):
        return
    yield f"  person heights: {tall.min():.0f} to {tall.max():.0f} px, median {np.median(tall):.0f}"
    counts, _ = np.histogram(tall, _HEIGHT_EDGES)
    for band in np.flatnonzero(counts):
        low, high = _HEIGHT_EDGES[band : band + 2]
        name = f"{low} to {high} px" if high < np.inf else f"{low} px and over"
        bar = "#" * round(_BAR_WIDTH * counts[band] / counts.max())
        yield f"    {name:<20}{counts[band]:>9,}  {bar}".rstrip()
