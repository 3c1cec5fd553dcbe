"""From paths to a checked dataset."""

import gc
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.files import PathLike
from detector.core.folders import shared_depth
from detector.datasets.checking import as_sample, measured, report_unlabelled
from detector.datasets.classes import PERSON_NAMES
from detector.datasets.dataset import Dataset, Role, Sample
from detector.datasets.labels import Entry, Reading
from detector.datasets.layout import LabelSet, recognise
from detector.datasets.lists import SplitLists
from detector.datasets.names import split_named, split_of
from detector.datasets.repeats import distinct, report_copies
from detector.datasets.sequences import mark_sequences


def load_dataset(
    *paths: PathLike,
    person_names: str | Iterable[str] | None = None,
    strict: bool = True,
    skip_unreadable: bool = False,
) -> Dataset:
    """Read and check one or more datasets, recognising the layout of each.

    `person_names` are the classes to take as people, in place of the usual names. A missing image
    or a malformed line raises `DetectorError`; with `strict=False` it is skipped and listed among
    the dataset's problems instead. `skip_unreadable` does that for damaged images alone.
    """
    if not paths:
        raise DetectorError("no dataset was given")
    names = [person_names] if isinstance(person_names, str) else list(person_names or PERSON_NAMES)
    with _collector_paused():
        dataset = _combined([_load(Path(path), names, strict, skip_unreadable) for path in paths])
    if not {name.lower() for name in names} & set(PERSON_NAMES):
        dataset = replace(dataset, class_name=" or ".join(names))
    if strict and dataset.problems:
        logging.getLogger("detector").warning(_first_of(dataset.problems))
    return dataset


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Loading makes millions of objects and no cycles, so searching them for cycles is wasted."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _load(path: Path, person_names: list[str], strict: bool, skip_unreadable: bool) -> Dataset:
    sources = recognise(path)
    reading = Reading(path, person_names, skip_unreadable)
    entries = _entries(sources, reading)
    if path.is_dir():
        report_unlabelled(entries, reading)
    report_copies(entries, reading)
    # Going on would teach the model that the people of another class name are background.
    if (classes := reading.ignored_classes + reading.other_classes) and not reading.names_a_person:
        found = ", ".join(repr(name) for name, _ in classes.most_common(20))
        reading.errors.append(
            f"{path}: no box has a person's class ({', '.join(person_names[:6])}); "
            f"choose among {found} with --person-names"
        )
    samples = _samples(entries, str(path), reading)
    if not samples and not reading.errors:
        reading.errors += reading.problems or [f"{path}: holds no images"]
        reading.problems = []
    if strict and reading.errors:
        raise DetectorError(_first_of(reading.errors))
    return Dataset(
        str(path),
        samples,
        (*reading.errors, *reading.problems),
        frozenset(reading.person_category_ids),
        tuple(source.format.NAME for source in sources),
        reading.other_classes,
    )


def _entries(sources: list[LabelSet], reading: Reading) -> list[Entry]:
    entries, lists = [], SplitLists(reading)
    for source in sources:
        with reading.at(source.path):
            found = list(source.format.read(source.path, reading))
            for entry in found:
                entry.split = entry.split or source.split
            found = lists.divide(found, source.path)
            if not split_named(source.path.name) and not any(entry.split for entry in found):
                _divide_by_folder(found)
            entries += found
    return distinct(entries, reading)


def _divide_by_folder(entries: list[Entry]) -> None:
    """One label file may cover images/train and images/test."""
    folders = {entry.path.parts[:-1] for entry in entries}
    if len(folders) > 1:
        shared = shared_depth(folders)
        splits = {folder: split_of(folder[shared:]) for folder in folders}
        for entry in entries:
            entry.split = splits[entry.path.parts[:-1]]


def _samples(entries: list[Entry], name: str, reading: Reading) -> tuple[Sample, ...]:
    roles = _roles({entry.split for entry in entries})
    sources = {split: f"{name} ({split})" if split and len(roles) > 1 else name for split in roles}
    images = list(measured(entries, reading))
    mark_sequences(images)
    return tuple(
        as_sample(entry, size, sources[entry.split], roles[entry.split], reading)
        for entry, size in images
    )


def _roles(splits: set[str | None]) -> dict[str | None, Role]:
    if len(splits) == 1 or not splits & {"val", "test"}:
        return dict.fromkeys(splits, "any")
    held: dict[str | None, Role] = {
        "val": "spare" if "test" in splits else "evaluation",
        "test": "evaluation",
    }
    return {split: held.get(split, "training") for split in splits}


def _combined(parts: list[Dataset]) -> Dataset:
    return Dataset(
        " + ".join(part.name for part in parts),
        tuple(sample for part in parts for sample in part.samples),
        tuple(problem for part in parts for problem in part.problems),
        frozenset(each for part in parts for each in part.person_category_ids),
        tuple(dict.fromkeys(format for part in parts for format in part.formats)),
        sum((Counter(part.other_classes) for part in parts), Counter()),
    )


def _first_of(problems: Collection[str]) -> str:
    first, *rest = problems
    return f"{first} (and {len(rest)} more, which `detector info` lists)" if rest else first
