"""Real footage that is unlike anything the bundled models saw: its photographic negative."""

from dataclasses import replace

from PIL import Image, ImageOps


def as_negatives(dataset, folder):
    def negative(sample):
        with Image.open(sample.path) as image:
            ImageOps.invert(image.convert("L")).save(folder / sample.path.name, quality=95)
        return replace(sample, path=folder / sample.path.name)

    return replace(dataset, samples=tuple(map(negative, dataset.samples)))
