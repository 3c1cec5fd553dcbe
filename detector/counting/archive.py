"""Many recordings, each a task for another process or machine."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from detector.core.errors import DetectorError
from detector.core.parallel import cores, each, on_cluster
from detector.counting.clerk import Brief, Clerk, Record
from detector.counting.outputs import Office, name_of
from detector.pipeline import Job, Search
from detector.pipeline.events import failure
from detector.pipeline.planning import Part
from detector.pipeline.running import run_part


def count_archive(
    search: Search, parts: list[Part], job: Job, office: Office
) -> Iterator[DetectorError | None]:
    """File each recording's records, in order. Yields the failures, and None after each."""
    office.begin(parts, live=False)
    tasks = [
        (_portable(part), replace(office.briefs[part.sources[0]], name=name_of(part)))
        for part in parts
    ]
    threads = job.threads or cores()
    workers = min(threads, len(tasks))
    work = partial(_count, search, replace(job, threads=1 if on_cluster() else threads // workers))
    with closing(each(work, tasks, "Counting", workers, processes=True)) as done:
        for records, problems in done:
            for record in records:
                office.file(record)
            yield from (*problems, None)


def _portable(part: Part) -> Part:
    """Workers have working folders of their own."""
    moved = {one: replace(one, address=str(Path(one.address).absolute())) for one in part.sources}
    targets = {moved[one]: part.targets[one].absolute() for one in moved if one in part.targets}
    return replace(part, sources=list(moved.values()), targets=targets)


def _count(
    search: Search, job: Job, task: tuple[Part, Brief]
) -> tuple[list[Record], list[DetectorError]]:
    part, brief = task
    records: list[Record] = []
    events = run_part(search, part, job, lambda _, footage: Clerk(brief, footage, records.append))
    errors = [event for event in events if isinstance(event, DetectorError)]
    return records, [failure(brief.name or "", error, name_of(part)) for error in errors]
